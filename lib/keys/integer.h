// Integers as text, to and from the value space.
#pragma once

#include <string_view>
#include <utility>

#include "base/digits.h"
#include "format/values.h"
#include "keys/ascii.h"
#include "keys/fault.h"

namespace bitsieve {

// The common case, without a branch on any digit: 1 to 16 decimal digits and nothing else.
inline bool parse_short_decimal(std::string_view text, u64& value) {
  constexpr u64 kZeros = 0x3030303030303030;
  u64 strays = 0;
  // Takes digits in the top bytes of a word, with the first digit lowest.
  const auto value_of = [&strays](u64 digits) {
    strays |= digits | (digits + 0x7676767676767676);
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    return (digits * 10000 + (digits >> 32)) & 0xffffffff;
  };
  const size_t size = text.size();
  if (size - 9 < 8) {
    value = value_of((load<u64>(text.data()) ^ kZeros) << (8 * (16 - size))) * kEightDigits +
            value_of(load<u64>(text.data() + size - 8) ^ kZeros);
  } else if (size - 1 < 8) {
    value = value_of((load_short(text.data(), size) ^ kZeros) << (8 * (8 - size)));
  } else {
    return false;
  }
  return (strays & 0x8080808080808080) == 0;
}

inline constexpr Fault kLostDigits =
    "has lost digits in a spreadsheet; export it again from its source, with that column as text";
// Such as 1.23457E+15, which is how a spreadsheet saves a long number.
inline bool has_lost_digits(std::string_view text) {
  const size_t size = text.size();
  return size >= 5 && text[size - 3] == '+' && text[size - 4] == 'E' && is_digit(text[0]) &&
         (size == 5 || text[1] == '.' || text[1] == ',') && text.substr(size - 2) >= "11" &&
         is_digit(text[size - 2]) && is_digit(text[size - 1]);
}
// Such as 123.0, which is how a table with gaps gets its integers saved. 0 if it is not.
size_t digits_before_zeros(std::string_view text);

// One integer, or a range "A..B". The text has been trimmed.
Fault parse_integers(std::string_view text, Interval& values);

// Returns the end of what it wrote; it may scribble on 28 bytes.
inline char* format_integer(u128 value, char* out) {
  constexpr u64 kEight = kEightDigits;
  auto n = static_cast<u64>(value);
  if (value < kIntegerZero) {
    *out++ = '-';
    n = -n;
  }
  const u64 top = n < kEight ? n : n < kEight * kEight ? n / kEight : n / kEight / kEight;
  const u64 digits = eight_digits(top);
  const unsigned leading = leading_zeros(digits);
  store(out, digits >> (8 * leading));
  out += 8 - leading;
  if (n >= kEight * kEight) store(std::exchange(out, out + 8), eight_digits(n / kEight % kEight));
  if (n >= kEight) store(std::exchange(out, out + 8), eight_digits(n % kEight));
  return out;
}

}  // namespace bitsieve
