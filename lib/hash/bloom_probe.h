// Which bits a hash stands for in a `bloom` segment. This is the definition: every vector kernel
// must match it byte for byte.
#pragma once

#include <bit>

#include "base/numbers.h"

namespace bitsieve {

inline constexpr unsigned kLinesPerPage = kPageBytes / kLineBytes;
inline constexpr unsigned kWordsPerLine = kLineBytes / 8;
inline constexpr unsigned kMaxBloomLines = 8;

struct BloomGeometry {
  u64 pages = 0;       // Below 2^32.
  unsigned lines = 0;  // Cache lines a key: k / 8.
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
  constexpr BloomProbe(u64 hash, u64 pages)
      : line_(scale(hash, pages * kLinesPerPage)), hop_(hash | 1), picks_(bloom_step(hash)) {}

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
