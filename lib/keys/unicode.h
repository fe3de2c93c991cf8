// The Unicode side of the `text` and `fold` rules.
#pragma once

#include <string>
#include <string_view>

#include "base/numbers.h"
#include "keys/ascii.h"
#include "keys/fault.h"

namespace bitsieve {

// Whether every byte is ASCII and none is zero.
inline bool is_plain(std::string_view text) {
  const auto odd_bytes = [](u64 word) { return word | (word - kOnes); };
  const size_t size = text.size();
  u64 odd = odd_bytes(size >= 8 ? load<u64>(text.data() + size - 8)
                                : load_short(text.data(), size) | kOnes << (8 * size));
  for (size_t at = 0; at + 8 < size; at += 8) odd |= odd_bytes(load<u64>(text.data() + at));
  return (odd & kOnes * 0x80) == 0;
}

// Removes white space and byte-order marks from both ends.
std::string_view trim(std::string_view text);

// Without the format characters of Unicode 15.0, such as a zero-width space.
std::string without_invisibles(std::string_view text);

// Composes the key (NFC) as Unicode 15.0 does, with case folding if asked. It then points to the
// start of `scratch`.
Fault compose(std::string_view& key, bool fold, std::string& scratch);

// U+11A7, a Hangul vowel that utf8proc before 2.11 drops after a syllable without a final
// consonant.
inline constexpr std::string_view kRareVowel = "\xe1\x86\xa7";
// What that makes of a composed text.
std::string without_rare_vowels(std::string_view text);

// Little-endian, as Java's strings are hashed.
Fault to_utf16(std::string_view text, std::string& out);

}  // namespace bitsieve
