#include "keys/integer.h"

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

}  // namespace bitsieve
