#include "keys/integer.h"

#include <bit>
#include <charconv>

namespace bitsieve {
namespace {

Fault parse_one(std::string_view text, u128& value) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (has_lost_digits(text)) return kLostDigits;
  const size_t whole = digits_before_zeros(text);
  if (whole != 0) text = text.substr(0, whole);
  u64 magnitude = 0;
  if (!parse_short_decimal(text, magnitude)) {
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    const char* const end = text.data() + text.size();
    const auto [stop, error] =
        std::from_chars(text.data() + (hex ? 2 : 0), end, magnitude, hex ? 16 : 10);
    if (stop != end || error == std::errc::invalid_argument) {
      return "is not an integer; write it in decimal or as 0x...[, or pick the key with <field>]";
    }
    if (error != std::errc()) return "is beyond the integers, -2^63 to 2^64-1";
  }
  if (whole != 0 && magnitude >> 53 != 0) return kLostDigits;
  value = negative ? kIntegerZero - magnitude : kIntegerZero + magnitude;
  return contains(kIntegers, value) ? nullptr : "is beyond the integers, -2^63 to 2^64-1";
}

// The digits of a number below 10^8, the first in the lowest byte.
u64 spread_digits(u64 n) {
  u64 digits = n / 10000 | n % 10000 << 32;
  const u64 hundreds = (digits * 10486 >> 20) & 0x0000007f0000007f;
  digits = hundreds | (digits - hundreds * 100) << 16;
  const u64 tens = (digits * 103 >> 10) & 0x000f000f000f000f;
  return tens | (digits - tens * 10) << 8;
}

char* format_magnitude(u64 n, char* out) {
  constexpr u64 kEight = 100'000'000;
  constexpr u64 kZeros = 0x3030303030303030;
  if (n >= kEight) {
    out = format_magnitude(n / kEight, out);
    store(out, spread_digits(n % kEight) | kZeros);
    return out + 8;
  }
  const u64 digits = spread_digits(n);
  const unsigned leading = std::countr_zero(digits | u64{1} << 56) / 8;
  store(out, (digits | kZeros) >> (8 * leading));
  return out + 8 - leading;
}

}  // namespace

size_t digits_before_zeros(std::string_view text) {
  const size_t point = text.find_first_not_of("0123456789");
  const bool zeros = point < text.size() - 1 && text[point] == '.' &&
                     text.find_first_not_of('0', point + 1) == kNowhere;
  // "1.000" may be a thousand.
  return zeros && text.size() - point != 4 ? point : 0;
}

Fault parse_integers(std::string_view text, Interval& values) {
  const size_t dots = text.find("..");
  if (const Fault fault = parse_one(trim_ascii(text.substr(0, dots)), values.first)) return fault;
  values.last = values.first;
  if (dots == std::string_view::npos) return nullptr;
  if (const Fault fault = parse_one(trim_ascii(text.substr(dots + 2)), values.last)) return fault;
  return values.first <= values.last ? nullptr : kBackwardRange;
}

char* format_integer(u128 value, char* out) {
  if (value >= kIntegerZero) return format_magnitude(static_cast<u64>(value), out);
  *out = '-';
  return format_magnitude(-static_cast<u64>(value), out + 1);
}

}  // namespace bitsieve
