// The first encoding of `ranges`, 32 bytes an interval. It is still read, and never written.
#pragma once

#include "store/segment.h"

namespace bitsieve {

inline constexpr u64 kIntervalBytes = 32;
inline constexpr u64 kIntervalsPerPage = kPageBytes / kIntervalBytes;

constexpr bool is_flat(const SegmentEntry& entry) {
  return entry.k == 1;
}

inline Interval interval_at(const u8* pages, u64 index) {
  const u8* bytes = pages + index * kIntervalBytes;
  return {load<u128>(bytes), load<u128>(bytes + 16)};
}

// Searches so many pages from `first` on.
void find_flat(const Segment& segment, u64 first, u64 pages, const HashedKeys& values, bool* hits);

}  // namespace bitsieve
