// The `static` kind: a filter that never changes, whose pages are each solved for their keys.
#pragma once

#include "kinds/hashed/hashed_kind.h"
#include "kinds/static/ribbon.h"
#include "kinds/table.h"

namespace bitsieve {

// A segment's k is its width in these. From 8 on, it is a `bloom` segment that a union has brought.
inline constexpr u32 kWidthUnit = 8;
constexpr bool is_ribbon(const SegmentEntry& entry) {
  return entry.k < kWordsPerLine;
}

inline Geometry ribbon_geometry(const SegmentEntry& entry) {
  return {static_cast<u32>(entry.pages()), entry.k * kWidthUnit, entry.salt};
}

// The number of groups at which the search for a page's code starts, and how many seeds it tries
// before it adds one.
double fewest_groups(double keys);
inline constexpr u32 kSeedsPerSize = 16;

// The fewest pages that nearly surely keep the rate. Throws if none do.
SegmentEntry size_ribbon(u64 keys, double fpr);
// As KindOps::rate().
double expected_ribbon_rate(const SegmentEntry& entry, double keys);
// Exactly, from the codes of its pages.
double ribbon_rate(const SegmentEntry& entry, const SumHistogram& codes, u64 keys);

// Writes the segment for so many distinct hashes.
void write_ribbon(const BuildSpec& spec, const Partitioner& hashes, u64 keys, Output& output);

class StaticKind final : public KindOps {
 public:
  constexpr StaticKind() : KindOps({Kind::static_, "static", 1, {.cells = "bits"}}) {}

  bool accepts(const KeyScheme& scheme, std::span<const SegmentEntry> before,
               const SegmentEntry& entry) const override;
  std::unique_ptr<Finder> open(const KeyScheme& scheme, const SegmentEntry& entry) const override;
  void settle(BuildSpec& spec) const override { check_size_options(spec.shape); }
  void take_size(const Store& model, BuildSpec&) const override {
    refuse(model.name(), Ability::be_like);
  }
  void lay_out_empty(const BuildSpec& spec, bool for_plan, Contents& contents) const override;
  std::unique_ptr<Collector> collect(const BuildSpec& spec, const Budget& budget) const override;
  std::unique_ptr<GroupedLookup> group(const Store& store, const Budget& budget) const override {
    return group_by_spot(store, budget);
  }
  double rate(const KeyScheme& scheme, const SegmentEntry& entry, double keys) const override;
  void describe(const Store& store, const SegmentEntry& entry, const SumHistogram& sums,
                SegmentInfo& info) const override;
  Shortcuts shortcuts(const SegmentEntry& entry) const override;
  bool takes(const KindOps& other) const override {
    return &other == this || &other == &bloom_kind();
  }
  void merge(Output& output, const Stores& inputs, const MergeOptions& options) const override;
  bool accepts_labels(const Header& header, const SegmentEntry* numbers) const override;
  std::unique_ptr<Collector> collect_lists(const BuildSpec& spec, const Budget& budget,
                                           Labeller& labeller) const override;
  void find_sets(const Store& store, const HashedKeys& keys, bool* hits, u64* sets) const override;
  void write_slice(const SliceSpec& slice, const Partitioner& hashes,
                   Output& output) const override;
  void join_slices(const BuildSpec& spec, u64 keys, std::span<const fs::path> paths,
                   Output& output) const override;
};

}  // namespace bitsieve
