// The inner loops, compiled once for each instruction set.
#pragma once

#include <span>
#include <string_view>

#include "base/numbers.h"
#include "hash/bloom_probe.h"

namespace bitsieve {

// A text kernel may read this far beyond the end of its input.
inline constexpr size_t kTextPadding = 64;

struct LineScan {
  size_t lines = 0;
  bool plain = true;  // No byte is zero or beyond ASCII.
};

enum class LineEnds {
  lf,
  lf_or_cr,  // In CRLF, only the LF counts.
  nul,
};

enum class BitOp { either, both, only_first, one };

using TestOne = bool (*)(const u8* pages, Geometry geometry, u64 hash);

inline constexpr size_t kTargets = 4;

struct Kernels {
  size_t index;  // Among the targets.
  const char* name;

  void (*bloom_test)(const u8* pages, Geometry geometry, std::span<const u64> hashes, bool* hits);
  // The same for hashes mix(value ^ salt).
  void (*bloom_test_integers)(const u8* pages, Geometry geometry, u64 salt,
                              std::span<const u64> values, bool* hits);
  // The function that tests one hash in a segment of this geometry, and of no other.
  TestOne (*bloom_tester)(Geometry geometry);
  // Plain stores: no one else may be writing to these pages.
  void (*bloom_add)(Pages pages, Geometry geometry, std::span<const u64> hashes);
  void (*mix_integers)(std::span<const u64> values, u64 salt, u64* hashes);

  // These take whole pages. `mask` selects the bits of each word that count.
  u64 (*count_bits)(const u8* data, size_t size, u64 mask);
  u64 (*count_common_bits)(const u8* a, const u8* b, size_t size);
  void (*combine_bits)(BitOp op, u8* into, const u8* other, size_t size);

  // Writes the place of each set bit, and up to four numbers more. Returns how many are set.
  size_t (*find_bits)(std::span<const u64> words, u32* places);
  // Writes the offset of each line end. `ends` needs room for `text.size() + kTextPadding`.
  LineScan (*find_lines)(std::string_view text, LineEnds kind, u32* ends);
  // Gives each its decimal text, which lies in `room`. That has three words for each.
  void (*spell_naturals)(std::span<const u64> values, u64* room, std::string_view* texts);
  // Copies text with its ASCII capitals in lower case. It needs no padding.
  void (*lower_ascii)(std::string_view text, char* out);
  // Whether lines have only labels, of small letters, digits and "-_+=", with one dot between two
  // and perhaps after the last.
  bool (*are_bare_names)(std::string_view lines);
  // Writes a bit for each dot among the first 64 bytes of each.
  void (*find_dots)(std::span<const std::string_view> texts, u64* dots);
  // For each 64 bytes, writes a word for each of the four `wanted` bytes, with a bit for each
  // match.
  void (*match_bytes)(std::string_view text, const char* wanted, u64* masks);
};

// Those that this processor can run, the fastest first.
std::span<const Kernels* const> supported_kernels();

// The fastest, unless the environment variable BITSIEVE_SIMD names another.
const Kernels& kernels();

}  // namespace bitsieve
