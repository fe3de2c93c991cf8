#pragma once

#include "kinds/ranges/page_reader.h"
#include "sets/interval_source.h"
#include "store/segment.h"

namespace bitsieve {

// The members of some pages of a `ranges` segment. It unmaps them as it goes.
class RangesSource final : public IntervalSource {
 public:
  // Of an empty set.
  RangesSource() = default;
  // `pages_held` stay mapped at a time.
  RangesSource(const Segment& segment, u64 first, u64 end, u64 pages_held)
      : segment_(&segment), page_(first), end_(end), pages_held_(pages_held) {}

 private:
  std::span<const Interval> refill() override;
  void seek(u128 value) override;

  const Segment* segment_ = nullptr;
  u64 page_ = 0;  // The next.
  u64 end_ = 0;
  u64 pages_held_ = 1;
  u64 pages_read_ = 0;
  std::array<u8, kPageBytes> copy_;
  std::optional<PageReader> reader_;
  std::array<Interval, 128> found_;
  std::optional<u128> last_;
};

}  // namespace bitsieve
