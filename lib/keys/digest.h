// Digests in hex, as lists and checksum tools write them.
#pragma once

#include <optional>
#include <string_view>

#include "base/numbers.h"
#include "keys/fault.h"

namespace bitsieve {

// MD5's. Shorter runs of hex digits are as likely to be words or numbers.
inline constexpr size_t kShortestDigest = 32;

inline bool is_hex(std::string_view text) {
  u8 strays = text.empty() ? 1 : 0;
  for (const char c : text) {
    strays |= static_cast<u8>(static_cast<u8>(c - '0') > 9) &
              static_cast<u8>(static_cast<u8>((c | 0x20) - 'a') > 5);
  }
  return strays == 0;
}

inline bool is_digest(std::string_view text) {
  return text.size() >= kShortestDigest && is_hex(text);
}

// Narrows a trimmed line to its digest: "HEX", "HEX:count", or a line of sha256sum and its kin.
Fault find_digest(std::string_view& line, std::optional<u64>& count);

}  // namespace bitsieve
