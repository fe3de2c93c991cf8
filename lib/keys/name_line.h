// The lines of DNS blocklists: names, hosts lines, AdBlock and dnsmasq rules, URLs and addresses.
#pragma once

#include <boost/container/small_vector.hpp>

#include "keys/fault.h"

namespace bitsieve {

inline constexpr char kAllowRule[] = "is an allow rule, which only a build takes";
inline constexpr char kSeveralKeys[] = "holds several keys, where one is needed";

using Names = boost::container::small_vector<std::string_view, 2>;

// Appends the names of a trimmed line, as it spells them. It has some if the result is null or
// kAllowRule.
Fault find_names(std::string_view line, Names& names);

// An address, and then names.
bool is_hosts_line(std::string_view line);
bool is_dnsmasq_rule(std::string_view line);
bool is_adblock_rule(std::string_view line);
// In an AdBlock list, what is neither a rule for a name nor a bare name matches parts of URLs.
bool is_url_pattern(std::string_view line);
// Whether it starts with a scheme and "://".
bool is_url(std::string_view text);

}  // namespace bitsieve
