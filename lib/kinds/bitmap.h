// The `bitmap` and `tally` kinds: one cell for each value of a range. Pages start at multiples of
// their number of cells, so the pages of any two files line up.
#pragma once

#include "kinds/kind.h"

namespace bitsieve {

extern const KindTraits kBitmapKind;
extern const KindTraits kTallyKind;

// The widest range of values: when it is found from the keys, and when it is stated.
inline constexpr u64 kMaxFoundSpan = u64{1} << 34;
inline constexpr u64 kMaxStatedSpan = u64{1} << 40;

// The values that a bitmap or tally can hold under a key rule.
inline Interval dense_values(KeyRule rule) {
  return rule == KeyRule::ip ? kIpv4 : kIntegers;
}

// The segment that takes a range nearer to holding `wanted`, at least doubling it where the values
// and the limit allow. Nothing if the two together would be too wide.
std::optional<SegmentEntry> next_dense_segment(const Design& design,
                                               const std::optional<Interval>& range,
                                               const Interval& wanted);

// The fewest pages that cover the values.
SegmentEntry covering(Kind kind, const Interval& values);
Interval values_of(Kind kind, const SegmentEntry& entry);

}  // namespace bitsieve
