// Counting the cells of pages.
#pragma once

#include <vector>

#include "format/header.h"

namespace bitsieve {

struct Census {
  u64 sum = 0;
  u64 occupied = 0;  // Cells that are not zero.
  u64 full = 0;      // Cells of more than one bit that are at their top value.

  Census& operator+=(const Census& other) {
    sum += other.sum;
    occupied += other.occupied;
    full += other.full;
    return *this;
  }
};

// Cells of more than four bits are no numbers, so there the sum is that of the page's bits.
Census take_census(unsigned cell_bits, const u8* page);

// A word with the lowest bit of each cell set.
constexpr u64 lowest_bits(unsigned bits) {
  return kMaxU64 / ((u64{1} << bits) - 1);
}

// How many pages of a segment have each sum.
class SumHistogram {
 public:
  void add(u64 sum) {
    if (sum >= pages_.size()) pages_.resize(sum + 1);
    ++pages_[sum];
  }
  const std::vector<u32>& pages() const { return pages_; }

 private:
  std::vector<u32> pages_;
};

// The number of distinct keys that most likely left this many cells not zero.
double estimate_keys(const SegmentEntry& entry, u64 occupied_cells);

// Whether the header counts the cells that are not zero, since neither sums nor keys tell that.
inline bool counts_occupied(const KeyScheme& scheme, const SegmentEntry& entry) {
  return scheme.is_hashed() && entry.cell_bits > 1;
}

}  // namespace bitsieve
