#include "kinds/ranges/ranges.h"

#include "kinds/table.h"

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

class RangesFinder final : public Finder {
  void find(const Segment& segment, const HashedKeys& keys, bool* hits) const override {
    const u64 count = segment.entry().cells;
    if (segment.all_checked()) return search_ranges(segment.data(), count, keys, hits, {});
    segment.note_lookups(keys.size);
    search_ranges(segment.data(), count, keys, hits, [&](u64 number) { segment.require(number); });
  }
};

}  // namespace

void search_ranges(const u8* pages, u64 count, const HashedKeys& values, bool* hits,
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

bool RangesKind::accepts(const KeyScheme&, std::span<const SegmentEntry> before,
                         const SegmentEntry& entry) const {
  return before.empty() && entry.k == 1;
}

std::unique_ptr<Finder> RangesKind::open(const KeyScheme&, const SegmentEntry&) const {
  return std::make_unique<RangesFinder>();
}

void RangesKind::verify(const SegmentPages& pages, u64 number) const {
  const auto interval = [&](u64 i) {
    return interval_at(pages.page(i / kIntervalsPerPage), i % kIntervalsPerPage);
  };
  if (number != 0) pages.examine(number - 1);
  const u64 first = number * kIntervalsPerPage;
  for (u64 i = first; i < std::min(pages.entry().cells, first + kIntervalsPerPage); ++i) {
    const Interval now = interval(i);
    if (now.first > now.last ||
        (i != 0 && (now.first == 0 || interval(i - 1).last >= now.first - 1)))
      pages.damaged(number, "has intervals out of order");
  }
}

// The sums of its pages mean nothing.
void RangesKind::describe(const Store&, const SegmentEntry& entry, const SumHistogram&,
                          SegmentInfo& info) const {
  info.fill = ratio(info.keys, entry.cells);
  info.strip.clear();
  info.bits_set = 0;
}

const KindOps& ranges_kind() {
  static constexpr RangesKind kRanges;
  return kRanges;
}

}  // namespace bitsieve
