// IP addresses as text, to and from the value space.
#pragma once

#include <string>
#include <string_view>

#include "format/values.h"
#include "keys/fault.h"

namespace bitsieve {

// The common case: four numbers without leading zeros, and nothing else.
bool parse_dotted_quad(std::string_view text, u128& value);

// A line of a blocklist or a field of a log: an address, a block with a prefix length or a netmask,
// "A-B" or "A..B", perhaps with a port, a count, a label or a comment. The text has been trimmed.
Fault parse_addresses(std::string_view text, Interval& values);

// One address or block, with nothing but a port beside it.
bool is_address(std::string_view text);

constexpr bool starts_comment(char c) {
  return c == '#' || c == ';';
}

inline constexpr size_t kLongestAddress = 46;
// Returns the end of what it wrote.
char* format_address(u128 value, char* out);
// Appends the fewest CIDR blocks that read back as exactly these values, one to a line.
void append_blocks(Interval values, std::string& out);

}  // namespace bitsieve
