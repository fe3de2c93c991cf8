#include "keys/name_line.h"

#include <algorithm>

#include "keys/address.h"
#include "keys/ascii.h"
#include "keys/email.h"
#include "keys/host_name.h"

namespace bitsieve {
namespace {

bool is_comment(std::string_view line) {
  return line.empty() || starts_comment(line.front()) || line.starts_with('!') ||
         line.starts_with("// ") || cut_prefix(line, "[adblock");
}

// What every hosts file says of its own machine.
bool is_boilerplate(std::string_view name) {
  const auto is = [name](std::string_view word) {
    std::string_view rest = name;
    return cut_prefix(rest, word) && rest.empty();
  };
  if (!has(name, ".") && (cut_prefix(name, "ip6-") || cut_prefix(name, "ipv6-"))) return true;
  return std::ranges::any_of(
      std::array{"localhost", "localhost.localdomain", "localhost4", "localhost4.localdomain4",
                 "localhost6", "localhost6.localdomain6", "local", "broadcasthost", "0.0.0.0"},
      is);
}

Fault read_hosts_line(std::string_view line, Names& names) {
  line = line.substr(0, line.find('#'));
  for (cut_token(line, kBlanks); !line.empty();) {
    const std::string_view name = cut_token(line, kBlanks);
    if (!name.empty() && !is_boilerplate(name)) names.push_back(name);
  }
  return names.empty() ? kNoKey : nullptr;
}

// "address=/A/B/TARGET". The target "#" of a server leaves the names to the usual servers.
Fault read_dnsmasq_rule(std::string_view line, Names& names) {
  line = line.substr(0, line.find_first_of(kBlanks));
  const bool allows = line.starts_with("server") && line.ends_with("/#");
  for (cut_token(line, "/"); has(line, "/");) {
    const std::string_view name = cut_token(line, "/");
    if (!name.empty() && name != "#") names.push_back(name);
  }
  return names.empty() ? kOtherRule : allows ? kAllowRule : nullptr;
}

// "||NAME^", perhaps with "@@" before it and with options that do not narrow it.
Fault read_adblock_rule(std::string_view line, Names& names) {
  const bool allows = cut_prefix(line, "@@");
  if (!cut_prefix(line, "||")) return kOtherRule;
  cut_prefix(line, "*.");
  const std::string_view name = line.substr(0, line.find_first_of("^/$|* \t:?&=%"));
  std::string_view rest = line.substr(name.size());
  const bool ends = cut_prefix(rest, "^") || cut_prefix(rest, "/");
  if (ends) cut_prefix(rest, "|");
  rest = rest.substr(0, rest.find_first_of(kBlanks));
  if (name.empty() || (!ends && (name.ends_with('.') || name.ends_with('-') || !has(name, "."))) ||
      !(rest.empty() || rest == "$important" || rest == "$all"))
    return kOtherRule;
  names.push_back(name);
  return allows ? kAllowRule : nullptr;
}

// "NAME##SELECTOR" and its kin hide parts of a page.
bool is_cosmetic(std::string_view line) {
  const size_t mark = line.find('#');
  if (mark == kNowhere || has_any_of(line.substr(0, mark), " \t/")) return false;
  const size_t next = line.find_first_not_of("@?$%", mark + 1);
  return next != kNowhere && line[next] == '#';
}

// Of a URL without its scheme.
std::string_view host_of(std::string_view url) {
  url = url.substr(0, url.find_first_of("/\\?#"));
  return trim_ascii(url.substr(url.rfind('@') + 1));
}

}  // namespace

bool is_url(std::string_view text) {
  const size_t end = text.find(':');
  return end != 0 && end != kNowhere && text.substr(end).starts_with("://") &&
         std::ranges::all_of(text.substr(0, end),
                             [](char c) { return is_letter(c) || is_digit(c) || c == '+'; });
}

bool is_hosts_line(std::string_view line) {
  const std::string_view first = cut_token(line, kBlanks);
  line = trim_ascii(line);
  return !line.empty() && !starts_comment(line.front()) && line.front() != '-' && is_address(first);
}

bool is_dnsmasq_rule(std::string_view line) {
  return line.starts_with("address=/") || line.starts_with("server=/") ||
         line.starts_with("local=/");
}

bool is_adblock_rule(std::string_view line) {
  return line.starts_with("||") || line.starts_with("@@|") ||
         (!line.starts_with('#') && is_cosmetic(line));
}

bool is_url_pattern(std::string_view line) {
  if (is_comment(line) || is_adblock_rule(line) || is_hosts_line(line)) return false;
  const std::string_view name = cut_token(line, kBlanks);
  const auto is_inner = [](char c) { return c == '.' || c == '-' || c == '_'; };
  return !has(name, ".") || is_inner(name.front()) || is_inner(name.back()) ||
         has_any_of(name, "/\\^$*|?&=:@%,;~#");
}

Fault find_names(std::string_view line, Names& names) {
  if (is_comment(line)) return kNoKey;
  if (is_dnsmasq_rule(line)) return read_dnsmasq_rule(line, names);
  if (line.starts_with('|') || line.starts_with("@@")) return read_adblock_rule(line, names);
  if (is_hosts_line(line)) return read_hosts_line(line, names);
  if (is_url(line) || line.starts_with("//")) {
    line.remove_prefix(line.find("//") + 2);
    std::string_view rest = line;
    line = cut_token(rest, kBlanks);
    if (is_url(trim_ascii(rest))) return kNotName;
  } else if (is_cosmetic(line) || line.starts_with('/')) {
    return kOtherRule;
  } else {
    line = trim_ascii(line.substr(0, line.find('#')));
    cut_prefix(line, "*.");
    const std::string_view head = line.substr(0, line.find('/'));
    if (has(head, "@") && find_email(line) != nullptr) return kNotName;
    if (!has(head, "@") && has_any_of(head, "^$*")) return kOtherRule;
  }
  names.push_back(host_of(line));
  return nullptr;
}

}  // namespace bitsieve
