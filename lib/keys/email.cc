#include "keys/email.h"
#include "keys/ascii.h"

#include <algorithm>
#include <array>

namespace bitsieve {
namespace {

constexpr Fault kNotEmail =
    "is not one e-mail address[; if the line holds more, pick it with <field> or <column>]";

// None of the characters that can only stand around an address, or in quotes.
bool is_atom(std::string_view text) {
  static constexpr auto kSpecial = [] {
    std::array<u8, 256> table{};
    for (const char c : std::string_view(" \t\r\n@,;<>\"()")) table[c] = 1;
    return table;
  }();
  u8 special = text.empty() ? 1 : 0;
  for (const char c : text) special |= kSpecial[static_cast<u8>(c)];
  return special == 0;
}

bool is_enclosed(std::string_view text, char quote) {
  return text.size() > 2 && text.front() == quote && text.back() == quote;
}

}  // namespace

Fault find_email(std::string_view& text) {
  if (text.ends_with(';') || text.ends_with(','))
    text = trim_ascii(text.substr(0, text.size() - 1));
  if (text.ends_with(')')) {
    const size_t comment = text.find('(', text.find('@'));
    if (comment == kNowhere || has(text.substr(comment), "@")) return kNotEmail;
    text = trim_ascii(text.substr(0, comment));
  }
  if (const size_t open = text.ends_with('>') ? text.rfind('<') : kNowhere; open != kNowhere) {
    const std::string_view name = text.substr(0, open);
    // A name may be an address, but not one of a list.
    if (name.find_first_of(",;>", name.find('@')) != kNowhere) return kNotEmail;
    text = trim_ascii(text.substr(open + 1, text.size() - open - 2));
  }
  if (is_enclosed(text, '\'') || is_enclosed(text, '"')) text = text.substr(1, text.size() - 2);
  if (cut_prefix(text, "mailto:"))
    text = trim_ascii(text.substr(0, text.find('?', text.find('@'))));
  const size_t at = text.rfind('@');
  if (at == kNowhere) return kNotEmail;
  const std::string_view local = text.substr(0, at);
  const bool quoted = is_enclosed(local, '"') && std::ranges::count(local, '"') == 2;
  return (quoted || is_atom(local)) && is_atom(text.substr(at + 1)) ? nullptr : kNotEmail;
}

}  // namespace bitsieve
