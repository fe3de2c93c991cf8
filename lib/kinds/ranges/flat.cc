#include "kinds/ranges/flat.h"

namespace bitsieve {

void find_flat(const Segment& segment, u64 first, u64 pages, const HashedKeys& values, bool* hits) {
  // Searches that advance in step overlap their cache misses, and need no branch.
  constexpr size_t kSearches = 16;
  const u64 start = first * kIntervalsPerPage;
  const u64 intervals = std::min(pages * kIntervalsPerPage, segment.entry().cells - start);
  const auto checked = [&, all = segment.all_checked(), data = segment.data()](u64 index) {
    if (!all) segment.require(index / kIntervalsPerPage);
    return interval_at(data, index);
  };
  for (size_t at = 0; at < values.size; at += kSearches) {
    const size_t size = std::min(kSearches, values.size - at);
    std::array<u128, kSearches> wanted;
    std::array<u64, kSearches> found;
    for (size_t i = 0; i < size; ++i) wanted[i] = values.value(at + i);
    found.fill(start);
    for (u64 count = intervals; count > 1;) {
      const u64 half = count / 2;
      count -= half;
      for (size_t i = 0; i < size; ++i) {
        found[i] += half & -static_cast<u64>(checked(found[i] + half).first <= wanted[i]);
        prefetch(segment.data() + (found[i] + count / 2) * kIntervalBytes);
      }
    }
    for (size_t i = 0; i < size; ++i) {
      const Interval interval = checked(found[i]);
      hits[at + i] = wanted[i] - interval.first <= interval.last - interval.first;
    }
  }
}

}  // namespace bitsieve
