#include "kinds/ranges.h"

#include <array>

namespace bitsieve {
namespace {

// Searches that advance in step overlap their cache misses, and need no branch.
constexpr size_t kSearches = 16;

template <bool kChecked>
void descend(const u8* pages, u64 count, std::span<const u128> values, u64* found,
             const std::function<void(u64)>& require_page) {
  std::fill_n(found, values.size(), 0);
  while (count > 1) {
    const u64 half = count / 2;
    count -= half;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!kChecked) require_page((found[i] + half) / kIntervalsPerPage);
      const bool above = interval_at(pages, found[i] + half).first <= values[i];
      found[i] += half & -static_cast<u64>(above);
      prefetch(pages + (found[i] + count / 2) * kIntervalBytes);
    }
  }
  for (size_t i = 0; !kChecked && i < values.size(); ++i)
    require_page(found[i] / kIntervalsPerPage);
}

}  // namespace

constexpr KindTraits kRangesKind = {
    .kind = Kind::ranges,
    .accepts = [](const Design&, const SegmentEntry& entry) { return entry.k == 1; },
};

void search_ranges(const u8* pages, u64 count, const Digests& values, bool* hits,
                   const std::function<void(u64)>& require_page) {
  const auto search = require_page ? descend<false> : descend<true>;
  for (size_t at = 0; at < values.size; at += kSearches) {
    const size_t size = std::min(kSearches, values.size - at);
    std::array<u128, kSearches> wanted;
    std::array<u64, kSearches> found;
    for (size_t i = 0; i < size; ++i) wanted[i] = values.value(at + i);
    search(pages, count, {wanted.data(), size}, found.data(), require_page);
    for (size_t i = 0; i < size; ++i) {
      const Interval interval = interval_at(pages, found[i]);
      hits[at + i] = wanted[i] - interval.first <= interval.last - interval.first;
    }
  }
}

}  // namespace bitsieve
