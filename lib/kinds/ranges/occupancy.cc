#include "kinds/ranges/occupancy.h"

#include "format/values.h"
#include "kinds/ranges/page_reader.h"

namespace bitsieve {

Occupancy::Occupancy(const Segment& segment) {
  constexpr u64 kSlotsPerInterval = 16;
  const auto each = [&](auto take) {
    for (u64 number = 0; number < member_pages(segment.entry()); ++number)
      PageReader(segment, number).each(take);
  };
  // The stretches span 64 bits at most, so that a few IPv6 blocks do not spoil them for IPv4.
  Interval near{kMaxU128, 0};
  each([&](const Interval& run) {
    if (high_half(run.first - std::min(near.first, run.first)) == 0)
      near = {std::min(near.first, run.first), std::min<u128>(run.last, run.first | kMaxU64)};
  });
  const u64 span = static_cast<u64>(std::min<u128>(near.last - near.first, kMaxU64));
  const u64 most = std::bit_ceil(kSlotsPerInterval * std::min(segment.keys() + 64, kMostIntervals));
  while (span >> shift_ >= most) ++shift_;
  base_ = near.first;
  beyond_ = (span >> shift_) + 1;
  bits_.resize(beyond_ / 64 + 1);
  const auto slot_of = [this](u128 value) {
    return static_cast<u64>(std::min<u128>((value - base_) >> shift_, beyond_));
  };
  u64 next = 0;
  u64 taken = 0;
  each([&](const Interval& run) {
    for (next = std::max(next, slot_of(run.first)); next <= slot_of(run.last); ++next, ++taken)
      bits_[next / 64] |= u64{1} << next % 64;
  });
  if (taken > beyond_ / 2) bits_ = std::vector<u64>();
}

}  // namespace bitsieve
