// UUIDs as text, to and from the value space.
#pragma once

#include <string_view>

#include "format/values.h"
#include "keys/fault.h"

namespace bitsieve {

// The common case: 32 hex digits, with all four dashes or with none.
bool parse_bare_uuid(std::string_view text, u128& value);
// One UUID, perhaps in braces or after "urn:uuid:", or a range "A..B". The text has been trimmed.
Fault parse_uuids(std::string_view text, Interval& values);
// Returns the end of what it wrote.
char* format_uuid(u128 value, char* out);

}  // namespace bitsieve
