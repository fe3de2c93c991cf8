// Values as text, under the key rules that have them.
#pragma once

#include <string>

#include "format/values.h"
#include "keys/fault.h"

namespace bitsieve {

// One value or range, such as an option gives.
Fault parse_values(KeyRule rule, std::string_view text, Interval& values);

// Writes the canonical spelling in room for kLongestAddress bytes, and returns its end.
using FormatValue = char* (*)(u128 value, char* out);
FormatValue formatter(KeyRule rule);

std::string value_text(KeyRule rule, u128 value);
std::string interval_text(KeyRule rule, const Interval& values);
// A key for a message.
std::string key_text(KeyRule rule, const KeyView& keys, size_t i);

}  // namespace bitsieve
