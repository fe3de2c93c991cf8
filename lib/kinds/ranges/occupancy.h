#pragma once

#include <vector>

#include "store/segment.h"

namespace bitsieve {

// A bit for each of some equal stretches of values, set if a member lies there. A log mostly misses
// a block list, and this tells so without a search.
class Occupancy {
 public:
  // With more, the bits would leave the cache.
  static constexpr u64 kMostIntervals = 1 << 19;

  // Reads all of a packed segment.
  explicit Occupancy(const Segment& segment);

  // Most stretches are empty.
  bool pays() const { return !bits_.empty(); }
  bool may_hold(u128 value) const {
    const u128 offset = value - base_;
    const u64 slot = std::min(
        static_cast<u64>(offset) >> shift_ | -static_cast<u64>(high_half(offset) != 0), beyond_);
    return (bits_[slot / 64] >> slot % 64 & 1) != 0;
  }

 private:
  u128 base_ = 0;
  unsigned shift_ = 0;
  u64 beyond_ = 0;  // The slot of all values outside the stretches.
  std::vector<u64> bits_;
};

}  // namespace bitsieve
