// DNS names in their canonical form: ASCII, in lower case, without a dot at either end.
#pragma once

#include <string_view>

#include "keys/fault.h"
#include "keys/string_pool.h"

namespace bitsieve {

inline constexpr Fault kNotName =
    "is not a host name[; if the line holds more, pick it with <field>]";
inline constexpr size_t kLongestLabel = 63;

// Takes a name or an address, perhaps with a port. The result lies in the pool.
Fault make_canonical(std::string_view& name, StringPool& pool);

}  // namespace bitsieve
