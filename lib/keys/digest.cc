#include "keys/digest.h"

#include "keys/ascii.h"
#include "keys/integer.h"

namespace bitsieve {
namespace {

// Empty if the line has none of these forms, or two digests.
std::string_view digest_beside_name(std::string_view line) {
  constexpr size_t kShortestChecksum = 16;
  cut_prefix(line, "\\");  // It says that the name has escapes.
  std::string_view rest = line;
  const std::string_view first = cut_token(rest, kBlanks);
  if (is_hex(first) && (rest.empty() || trim_ascii(rest).starts_with('#'))) return first;
  if (is_hex(first) && first.size() >= kShortestChecksum)
    return is_digest(cut_token(rest, kBlanks)) ? "" : first;
  // "SHA256 (name) = HEX", which OpenSSL writes with fewer blanks.
  const size_t equals = line.rfind('=');
  const bool tagged = equals != kNowhere && line.find('(') < equals &&
                      trim_ascii(line.substr(0, equals)).ends_with(')');
  return tagged ? trim_ascii(line.substr(equals + 1)) : "";
}

}  // namespace

Fault find_digest(std::string_view& line, std::optional<u64>& count) {
  const std::string_view digest = line.substr(0, line.find(':'));
  if (u64 number = 0;
      is_hex(digest) && (digest.size() == line.size() ||
                         parse_short_decimal(line.substr(digest.size() + 1), number))) {
    if (digest.size() < line.size()) count = number;
    line = digest;
    return nullptr;
  }
  if (line.empty() || line.starts_with('#')) return kNoKey;
  line = digest_beside_name(line);
  return is_hex(line) ? nullptr
                      : "is not a digest in hex[; if the line holds more, pick it with <field>]";
}

}  // namespace bitsieve
