// What the kinds share in which a hash stands for some cells, which other keys use too.
#pragma once

#include "cells/block_model.h"
#include "kinds/kind.h"

namespace bitsieve {

inline constexpr double kMinFpr = 1e-15;
inline constexpr double kMaxFpr = 0.9;

class HashedKind : public KindOps {
 public:
  // Throws if the kind cannot reach the size or the rate.
  virtual SegmentEntry size(const KeyScheme& scheme, const Sizing& sizing) const = 0;
  virtual std::unique_ptr<Layout> layout(const KeyScheme& scheme,
                                         const SegmentEntry& entry) const = 0;
  // The rate of a segment as it is. `occupied` counts its cells that are not zero.
  virtual double present_rate(const KeyScheme& scheme, const SegmentEntry& entry,
                              const SumHistogram& sums, u64 occupied) const;
  // How far that may lie above the target of a merged segment that is not too full.
  virtual double rate_slack(const SegmentEntry&) const { return 1; }
  // Whether a union can keep unlike filters side by side, as segments of one file.
  virtual bool has_many_segments() const { return false; }

  // The segment for this many distinct keys, whose rate it notes in the header. Throws
  // ErrorCode::full beyond a stated capacity. `least_hash` is of those keys, and goes into the
  // salt.
  SegmentEntry segment_for(const BuildSpec& spec, u64 keys, std::optional<u64> least_hash,
                           Header& header) const;

  std::unique_ptr<Finder> open(const KeyScheme& scheme, const SegmentEntry& entry) const final {
    return layout(scheme, entry);
  }
  void settle(BuildSpec& spec) const override;
  void take_size(const Store& model, BuildSpec& spec) const final;
  void lay_out_empty(const BuildSpec& spec, bool for_plan, Contents& contents) const override;
  std::unique_ptr<Collector> collect(const BuildSpec& spec, const Budget& budget) const override;
  std::unique_ptr<GroupedLookup> group(const Store& store, const Budget& budget) const final {
    return group_by_spot(store, budget);
  }
  void describe(const Store& store, const SegmentEntry& entry, const SumHistogram& sums,
                SegmentInfo& info) const override;
  void merge(Output& output, const Stores& inputs, const MergeOptions& options) const final;
  Comparison compare(const Store& a, const Store& b, const Budget& budget, bool keep) const final;

 protected:
  using KindOps::KindOps;
};

// A kind whose keys each take a few cache lines of one page. `widest` has the most lines.
class BlockKind : public HashedKind {
 public:
  bool accepts(const KeyScheme&, std::span<const SegmentEntry> before,
               const SegmentEntry& entry) const final {
    return (before.empty() || has_many_segments()) && entry.cells % entry.cells_per_page() == 0 &&
           entry.k != 0 && entry.k % widest_.words == 0 && entry.k <= widest_.lines * widest_.words;
  }
  SegmentEntry size(const KeyScheme&, const Sizing& sizing) const final {
    return size_blocks(widest_, sizing);
  }
  double rate(const KeyScheme&, const SegmentEntry& entry, double keys) const final {
    return block_rate(shape_of(entry), entry.pages(), keys);
  }

 protected:
  constexpr BlockKind(const KindRow& row, const BlockShape& widest)
      : HashedKind(row), widest_(widest) {}

  BlockShape shape_of(const SegmentEntry& entry) const {
    return {widest_.lines_per_page, widest_.words, widest_.cells, entry.k / widest_.words};
  }
  Geometry geometry_of(const SegmentEntry& entry) const {
    return {static_cast<u32>(entry.pages()), entry.k / widest_.words, mix(entry.salt)};
  }

 private:
  BlockShape widest_;
};

// Keeps a number for each key in the partitioner, where they are counted, so that the filter can be
// sized for exactly the keys that came. As it is, it is for a kind whose spots are the hashes.
class HashCollector : public Collector {
 public:
  HashCollector(const HashedKind& kind, const BuildSpec& spec, const Budget& budget)
      : kind_(kind),
        spec_(spec),
        numbers_(
            std::in_place, budget,
            Partitioner::Options{.memory = budget.of(share::kRecords), .lanes = budget.threads}) {}

  void add(unsigned thread, const HashedKeys& keys) override {
    numbers_->lane(thread).add(keys.first());
  }
  void write(Output& output, const Approve& approve) final;

 protected:
  virtual void fill(SegmentWriter& writer, const Layout& layout);

  const HashedKind& kind_;
  const BuildSpec& spec_;
  std::optional<Partitioner> numbers_;
};

// Throws for a rate or a capacity that no filter takes.
void check_size_options(const ShapeOptions& shape);
// Throws ErrorCode::full if the keys are more.
void require_capacity(const BuildSpec& spec, u64 keys, u64 capacity);

// Filters with different salts err on different keys, whatever they hold. Never zero.
u32 make_salt(const SegmentEntry& entry, u64 digest);

// Whether a key has the same cells in both.
inline bool same_cells(const SegmentEntry& a, const SegmentEntry& b) {
  return a.cells == b.cells && a.k == b.k && a.salt == b.salt;
}

// Why two approximate filters are not alike, such as "sizes"; null if they are.
const char* unlikeness(const Store& a, const Store& b);
void require_alike(const Store& a, const Store& b, const char* action);

}  // namespace bitsieve
