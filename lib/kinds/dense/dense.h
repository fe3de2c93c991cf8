// The `bitmap` and `tally` kinds: one cell for each value of a range. Pages start at multiples of
// their number of cells, so the pages of any two files line up.
#pragma once

#include "cells/combine.h"
#include "kinds/kind.h"

namespace bitsieve {

// The widest range of values: when it is found from the keys, and when it is stated.
inline constexpr u64 kMaxFoundSpan = u64{1} << 34;
inline constexpr u64 kMaxStatedSpan = u64{1} << 40;

// The values that a bitmap or tally can hold under a key rule.
inline Interval dense_values(KeyRule rule) {
  return rule == KeyRule::ip ? kIpv4 : kIntegers;
}

// The fewest pages that cover the values.
SegmentEntry covering(unsigned cell_bits, const Interval& values);
Interval values_of(const SegmentEntry& entry);
// The range that a file can hold. Nothing if it has no segment.
std::optional<Interval> span_of(const Store& store);

class DenseKind final : public ExactKind {
 public:
  constexpr explicit DenseKind(const KindRow& row) : ExactKind(row) {}

  bool accepts(const KeyScheme& scheme, std::span<const SegmentEntry> before,
               const SegmentEntry& entry) const override;
  std::unique_ptr<Finder> open(const KeyScheme& scheme, const SegmentEntry& entry) const override;
  void settle(BuildSpec& spec) const override;
  void take_size(const Store& model, BuildSpec& spec) const override;
  void lay_out_empty(const BuildSpec& spec, bool for_plan, Contents& contents) const override;
  std::unique_ptr<Collector> collect(const BuildSpec& spec, const Budget& budget) const override;
  std::unique_ptr<GroupedLookup> group(const Store& store, const Budget& budget) const override;
  void describe(const Store& store, const SegmentEntry& entry, const SumHistogram& sums,
                SegmentInfo& info) const override;
  std::unique_ptr<IntervalSource> members(const Store& store, unsigned counts,
                                          bool many) const override;
  void merge(Output& output, const Stores& inputs, const MergeOptions& options) const override;
  Comparison compare(const Store& a, const Store& b, const Budget& budget,
                     bool keep) const override;
  std::optional<Interval> values(const SegmentEntry& entry) const override {
    return values_of(entry);
  }
  std::unique_ptr<Editor> edit(WritableStore& file) const override;
};

class MemberPages final : public BitPages {
 public:
  explicit MemberPages(const Store& store, unsigned counts = kAnyCount)
      : store_(store), counts_(counts) {}

  std::pair<u64, u64> pages() const override;
  void scan(u64 first, u64 count, bool keep, const Segment::TakePage& take) const override;
  u64 most_members(u64 page) const override;

 private:
  const Store& store_;
  unsigned counts_;
};

// A file as pages of cells of this width, with the absolute page `base` as the first.
PageFeed feed_from_page(const Store& store, unsigned cell_bits, u64 base);

}  // namespace bitsieve
