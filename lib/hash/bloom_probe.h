// Which bits a hash stands for in a `bloom` segment. This is the definition: every vector kernel
// must match it byte for byte.
#pragma once

#include <bit>

#include "base/numbers.h"

namespace bitsieve {

inline constexpr unsigned kLinesPerPage = kPageBytes / kLineBytes;
inline constexpr unsigned kWordsPerLine = kLineBytes / 8;
inline constexpr unsigned kMaxBloomLines = 8;

// What a kernel must know of a segment in which a hash picks a page.
struct Geometry {
  u32 pages = 0;
  u32 width = 0;  // Of a key's part of its page: cache lines, or a ribbon's columns.
  u64 salt = 0;   // Unless it is zero, it changes all about a key's cells but their page.
};

// Even, which makes the step a bijection, and near 2^32, which spreads the product evenly over the
// upper half.
inline constexpr u64 kStepFactor = 0xff51afd6;

// One 32-bit multiply, which every vector unit has.
constexpr u64 bloom_step(u64 x) {
  return std::rotl(x + (x & 0xffffffff) * kStepFactor, 32);
}

// Walks over the cache lines of one key.
class BloomProbe {
 public:
  constexpr BloomProbe(u64 hash, const Geometry& geometry)
      : line_(scale(hash, u64{geometry.pages} * kLinesPerPage)),
        hop_(hash | 1),
        picks_(bloom_step(hash ^ geometry.salt)) {
    if (geometry.salt == 0) return;
    line_ = line_ - line_ % kLinesPerPage + (picks_ >> 58);
    // After one step, the salt would only have swapped some picks for others.
    picks_ = bloom_step(picks_);
  }

  // The line's number in the segment.
  constexpr u64 line() const { return line_; }
  // Byte i picks the bit of word i.
  constexpr u64 picks() const { return picks_; }
  constexpr u64 mask(unsigned word) const { return u64{1} << ((picks_ >> (8 * word)) & 63); }

  // An odd hop stays in the page and never repeats a line.
  constexpr void next() {
    line_ = line_ - line_ % kLinesPerPage + (line_ + hop_) % kLinesPerPage;
    picks_ = bloom_step(bloom_step(picks_));
  }

 private:
  u64 line_;
  u64 hop_;
  u64 picks_;
};

}  // namespace bitsieve
