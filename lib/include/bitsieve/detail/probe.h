// Which bits a key stands for in a `bloom` segment. This is the definition: every vector kernel
// must match it byte for byte. It is here so that a lookup can be inlined, and is no part of the
// interface.
#pragma once

#include <bit>
#include <cstdint>

namespace bitsieve::detail {

inline constexpr std::uint64_t kMixFirst = 0x9e3779b97f4a7c15;
inline constexpr std::uint64_t kMixSecond = 0xd6e8feb86659fd93;

// A bijection, so distinct integers never share a hash. Shifts of 32 let a vector unit without a
// 64-bit multiply reuse the halves.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 32)) * kMixFirst;
  return (x ^ (x >> 32)) * kMixSecond;
}

// floor(fraction * n / 2^64)
constexpr std::uint64_t scale(std::uint64_t fraction, std::uint64_t n) {
  return static_cast<std::uint64_t>(__uint128_t{fraction} * n >> 64);
}

inline constexpr unsigned kLinesPerPage = 64;

// What a kernel must know of a segment in which a hash picks a page.
struct Geometry {
  std::uint32_t pages = 0;
  std::uint32_t width = 0;  // Of a key's part of its page: cache lines, or a ribbon's columns.
  std::uint64_t salt = 0;   // Unless it is zero, it changes all about a key's cells but their page.
};

// Even, which makes the step a bijection, and near 2^32, which spreads the product evenly over the
// upper half.
inline constexpr std::uint64_t kStepFactor = 0xff51afd6;

// One 32-bit multiply, which every vector unit has.
constexpr std::uint64_t bloom_step(std::uint64_t x) {
  return std::rotl(x + (x & 0xffffffff) * kStepFactor, 32);
}

// Walks over the cache lines of one key.
class BloomProbe {
 public:
  constexpr BloomProbe(std::uint64_t hash, const Geometry& geometry)
      : page_(scale(hash, geometry.pages)),
        hop_(hash | 1),
        picks_(bloom_step(hash ^ geometry.salt)) {
    if (geometry.salt == 0) {
      line_ = hash * geometry.pages >> 58;
      return;
    }
    line_ = picks_ >> 58;
    // After one step, the salt would only have swapped some picks for others.
    picks_ = bloom_step(picks_);
  }

  // The line's number in the segment.
  constexpr std::uint64_t line() const { return page_ * kLinesPerPage + line_; }
  // Byte i picks the bit of word i.
  constexpr std::uint64_t picks() const { return picks_; }
  constexpr std::uint64_t mask(unsigned word) const {
    return std::uint64_t{1} << ((picks_ >> (8 * word)) & 63);
  }

  // An odd hop stays in the page and never repeats a line.
  constexpr void next() {
    line_ = (line_ + hop_) % kLinesPerPage;
    picks_ = bloom_step(bloom_step(picks_));
  }

 private:
  std::uint64_t page_;
  std::uint64_t line_ = 0;
  std::uint64_t hop_;
  std::uint64_t picks_;
};

}  // namespace bitsieve::detail
