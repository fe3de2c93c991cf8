// The `ranges` kind: sorted intervals that neither overlap nor touch.
#pragma once

#include <algorithm>
#include <functional>

#include "kinds/kind.h"

namespace bitsieve {

extern const KindTraits kRangesKind;

inline constexpr u64 kIntervalBytes = 32;
inline constexpr u64 kIntervalsPerPage = kPageBytes / kIntervalBytes;

inline Interval interval_at(const u8* pages, u64 index) {
  const u8* bytes = pages + index * kIntervalBytes;
  return {load<u128>(bytes), load<u128>(bytes + 16)};
}

inline void put_interval(u8* pages, u64 index, const Interval& interval) {
  store(pages + index * kIntervalBytes, interval.first);
  store(pages + index * kIntervalBytes + 16, interval.last);
}

// Searches `count` intervals for each value. Unless it is empty, `require_page` is called before
// anything is read from a page.
void search_ranges(const u8* pages, u64 count, const Digests& values, bool* hits,
                   const std::function<void(u64)>& require_page);

}  // namespace bitsieve
