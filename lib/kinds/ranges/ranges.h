// The `ranges` kind: sorted intervals that neither overlap nor touch.
#pragma once

#include "kinds/kind.h"
#include "sets/interval_run.h"

namespace bitsieve {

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
void search_ranges(const u8* pages, u64 count, const HashedKeys& values, bool* hits,
                   const std::function<void(u64)>& require_page);

// Writes the one segment of a `ranges` file. Returns its number of members, up to 2^64 - 1.
u64 write_ranges(Output& output, const IntervalRun& run);

class RangesKind final : public ExactKind {
 public:
  constexpr RangesKind()
      : ExactKind(
            {Kind::ranges, "ranges", 8 * kIntervalBytes, {.cells = "intervals", .exact = true}}) {}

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
  void verify(const SegmentPages& pages, u64 number) const override;
  void write_members(Output& output, const Store& like, MergeOp op,
                     const IntervalSources& sources) const override;
};

}  // namespace bitsieve
