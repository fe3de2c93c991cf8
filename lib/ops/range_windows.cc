#include "ops/range_windows.h"

#include "kinds/ranges.h"
#include "store/segment_writer.h"

namespace bitsieve {

RangeWindows::RangeWindows(const Segment& segment)
    : segment_(segment),
      count_(ceil_div(segment.pages(), kWindowPages)),
      known_(count_),
      starts_(count_ * sizeof(u128)) {}

u128 RangeWindows::start_of(u64 window) const {
  if (!known_.contains(window)) [[unlikely]] {
    const std::lock_guard lock(mutex_);
    if (!known_.contains(window)) {
      segment_.require(window * kWindowPages);
      starts_.data<u128>()[window] = interval_at(segment_.page(window * kWindowPages), 0).first;
      release(window);
      known_.insert(window);
    }
  }
  return starts_.data<u128>()[window];
}

u64 RangeWindows::find(u128 value) const {
  u64 found = 0;
  for (u64 left = count_; left > 1; left -= left / 2) {
    found += left / 2 & -static_cast<u64>(start_of(found + left / 2) <= value);
  }
  return found;
}

void RangeWindows::test(u64 window, const Digests& values, bool* hits) const {
  const u64 first = window * kWindowPages;
  const u64 intervals = std::min(kWindowPages * kIntervalsPerPage,
                                 segment_.entry().cells - first * kIntervalsPerPage);
  std::function<void(u64)> require = [&](u64 page) { segment_.require(first + page); };
  // So many searches reach nearly every page.
  if (values.size >= kWindowPages) {
    for (u64 page = 0; page * kIntervalsPerPage < intervals; ++page) require(page);
    require = nullptr;
  }
  search_ranges(segment_.page(first), intervals, values, hits, require);
  segment_.require_intact();
}

void RangeWindows::release(u64 window) const {
  segment_.release(window * kWindowPages, kWindowPages);
}

}  // namespace bitsieve
