#include "keys/uuid.h"

#include "keys/ascii.h"
#include "keys/digest.h"

namespace bitsieve {
namespace {

constexpr size_t kDigits = 32;
constexpr std::array<size_t, 5> kGroups = {8, 4, 4, 4, 12};

// Eight hex digits, the first in the lowest byte.
u32 from_hex(u64 digits) {
  digits = (digits & kOnes * 15) + (digits >> 6 & kOnes) * 9;
  digits = (digits << 4 | digits >> 8) & 0x00ff00ff00ff00ff;
  digits = (digits << 8 | digits >> 16) & 0x0000ffff0000ffff;
  return static_cast<u32>(digits << 16 | digits >> 32);
}

bool parse_one(std::string_view text, u128& value) {
  text = trim_ascii(text);
  cut_prefix(text, "urn:uuid:");
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  return parse_bare_uuid(text, value);
}

}  // namespace

bool parse_bare_uuid(std::string_view text, u128& value) {
  std::array<char, kDigits> digits;
  if (text.size() == kDigits) {
    text.copy(digits.data(), kDigits);
  } else if (text.size() == kDigits + 4) {
    for (size_t group = 0, at = 0; group < kGroups.size(); at += kGroups[group++]) {
      if (group != 0 && text[at + group - 1] != '-') return false;
      std::memcpy(&digits[at], &text[at + group], kGroups[group]);
    }
  } else {
    return false;
  }
  for (size_t at = 0; at < kDigits; at += 8) value = value << 32 | from_hex(load<u64>(&digits[at]));
  return is_hex({digits.data(), kDigits});
}

Fault parse_uuids(std::string_view text, Interval& values) {
  const size_t dots = text.find("..");
  if (!parse_one(text.substr(0, dots), values.first) ||
      !parse_one(dots == kNowhere ? text : text.substr(dots + 2), values.last))
    return "is not a UUID[; if the line holds more, pick it with <field>]";
  return values.first <= values.last ? nullptr : kBackwardRange;
}

char* format_uuid(u128 value, char* out) {
  for (const size_t digits : kGroups) {
    for (size_t i = 0; i < digits; ++i, value <<= 4) *out++ = "0123456789abcdef"[value >> 124];
    *out++ = '-';
  }
  return out - 1;
}

}  // namespace bitsieve
