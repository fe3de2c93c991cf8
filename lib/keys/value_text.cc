#include "keys/value_text.h"

#include "base/message.h"
#include "keys/address.h"
#include "keys/integer.h"
#include "keys/unicode.h"
#include "keys/uuid.h"

namespace bitsieve {

Fault parse_values(KeyRule rule, std::string_view text, Interval& values) {
  text = trim(text);
  if (text.empty()) return kNoKey;
  if (rule == KeyRule::integer) return parse_integers(text, values);
  return (rule == KeyRule::ip ? parse_addresses : parse_uuids)(text, values);
}

FormatValue formatter(KeyRule rule) {
  if (rule == KeyRule::integer) return format_integer;
  return rule == KeyRule::ip ? format_address : format_uuid;
}

std::string value_text(KeyRule rule, u128 value) {
  std::array<char, kLongestAddress> text{};
  return {text.data(), formatter(rule)(value, text.data())};
}

std::string interval_text(KeyRule rule, const Interval& values) {
  return phrase("{}..{}", value_text(rule, values.first), value_text(rule, values.last));
}

std::string key_text(KeyRule rule, const KeyView& keys, size_t i) {
  return keys.bytes != nullptr ? quote(keys.bytes[i]) : value_text(rule, keys.value(i));
}

}  // namespace bitsieve
