// The `ranges` kind: a sorted set, packed into pages under an index.
#pragma once

#include "base/count.h"
#include "kinds/kind.h"
#include "kinds/ranges/flat.h"

namespace bitsieve {

class RangesKind final : public ExactKind {
 public:
  constexpr RangesKind()
      : ExactKind({Kind::ranges,
                   "ranges",
                   8 * kIntervalBytes,
                   {.cells = "intervals", .exact = true, .removes = true}}) {}

  bool accepts(const KeyScheme& scheme, std::span<const SegmentEntry> before,
               const SegmentEntry& entry) const override;
  std::unique_ptr<Finder> open(const KeyScheme& scheme, const SegmentEntry& entry) const override;
  void settle(BuildSpec&) const override {}
  void take_size(const Store&, BuildSpec&) const override {}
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
  void verify(const Store& store, const SegmentPages& pages, u64 number) const override;
  void write_changed(Output& output, const Store& old, MergeOp op,
                     std::unique_ptr<IntervalSource> changes) const override;
  bool accepts_labels(const Header& header, const SegmentEntry* numbers) const override;
  std::unique_ptr<Collector> collect_lists(const BuildSpec& spec, const Budget& budget,
                                           Labeller& labeller) const override;
  void find_sets(const Store& store, const HashedKeys& keys, bool* hits, u64* sets) const override;
};

// The members that two packed segments share. `keep` is as for compare().
WideCount count_shared(const Segment& a, const Segment& b, const Budget& budget, bool keep);

}  // namespace bitsieve
