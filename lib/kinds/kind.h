// What a kind is: all that the layers above know of any one of them.
#pragma once

#include <bitsieve/merge.h>

#include "cells/editor.h"
#include "hash/bloom_probe.h"
#include "kinds/build_spec.h"
#include "sets/interval_source.h"
#include "simd/kernels.h"
#include "store/output.h"

namespace bitsieve {

class Labeller;

// Keeps the keys of a build until the file is written.
class Collector : Pinned {
 public:
  virtual ~Collector() = default;

  // Each of these is called from all threads at once.

  // With labels: the list of the keys that this thread adds next, by its arrival.
  virtual void begin_list(unsigned /*thread*/, u16 /*list*/) {}
  // Why the file cannot hold these values, or null. It is asked before they are added.
  virtual Fault make_room(unsigned /*thread*/, const Interval&) { return nullptr; }
  virtual void add(unsigned thread, const HashedKeys& keys) = 0;
  virtual void add_range(unsigned /*thread*/, const Interval&) {}

  // Writes the segments. Before that takes long, it passes the number of distinct keys to
  // `approve`, which may throw.
  using Approve = std::function<void(u64 keys)>;
  virtual void write(Output& output, const Approve& approve) = 0;
};

// Kernels that take hashes straight to the checked pages of a segment.
struct Shortcuts {
  Geometry geometry = {};
  TestOne test_one = nullptr;
  decltype(Kernels::bloom_test_integers) test_integers = nullptr;
  bool is_bloom_probe = false;
};

// One machine's part of a build.
struct SliceSpec {
  const BuildSpec& spec;
  Interval hashes;
  u64 keys;  // These two are of all the slices.
  std::optional<u64> least_hash;
};

enum class Ability {
  create,
  be_like,
  change_in_place,
  remove,
  rebuild,
  list,
  count,
  merge,
  intersect,
  subtract,
  compare,
  slice,
  label
};

class KindOps : public KindTraits {
 public:
  std::string scheme_fault(const KeyScheme& scheme) const final;
  void require_scheme(const KeyScheme& scheme) const {
    require(scheme_fault(scheme).empty(), "{}", scheme_fault(scheme));
  }

  // What every kind has.

  // Checks the options of its shape, and notes any size that they state.
  virtual void settle(BuildSpec& spec) const = 0;
  virtual void take_size(const Store& model, BuildSpec& spec) const = 0;
  // Places the segments of a file without keys. It throws for a plan that would say nothing.
  virtual void lay_out_empty(const BuildSpec& spec, bool for_plan, Contents& contents) const = 0;
  // `spec` and `budget` outlive the result.
  virtual std::unique_ptr<Collector> collect(const BuildSpec& spec, const Budget& budget) const = 0;
  virtual std::unique_ptr<GroupedLookup> group(const Store& store, const Budget& budget) const = 0;
  // The expected false-positive rate with this many distinct keys.
  virtual double rate(const KeyScheme& scheme, const SegmentEntry& entry, double keys) const = 0;
  // Completes a description that has the entry's numbers and the count of keys, and has the pages'
  // sums as its fill.
  virtual void describe(const Store& store, const SegmentEntry& entry, const SumHistogram& sums,
                        SegmentInfo& info) const = 0;

  // What it may have.

  virtual bool takes_foreign_hashes() const { return false; }
  // Whether its merge and its comparison take files of that kind.
  virtual bool takes(const KindOps& other) const { return &other == this; }
  virtual Shortcuts shortcuts(const SegmentEntry&) const { return {}; }
  // The values that a segment has cells for.
  virtual std::optional<Interval> values(const SegmentEntry&) const { return std::nullopt; }

  // What it refuses unless it has it.

  virtual std::unique_ptr<Editor> edit(WritableStore& file) const;
  // One of `many` sources reads and holds only a page at a time.
  virtual std::unique_ptr<IntervalSource> members(const Store& store, unsigned counts,
                                                  bool many) const;
  // These two set the output's header and write its segments.
  virtual void write_changed(Output& output, const Store& old, MergeOp op,
                             std::unique_ptr<IntervalSource> changes) const;
  // The inputs have one key rule, and it takes each of them. So it does those of compare().
  virtual void merge(Output& output, const Stores& inputs, const MergeOptions& options) const;
  // `keep`: pages may stay mapped. It leaves out the Jaccard index.
  virtual Comparison compare(const Store& a, const Store& b, const Budget& budget, bool keep) const;

  // As collect(). The labeller outlives the result, and has ranked its lists before that writes.
  virtual std::unique_ptr<Collector> collect_lists(const BuildSpec& spec, const Budget& budget,
                                                   Labeller& labeller) const;
  // As Store::test(), and for each hit the number of its set of lists.
  virtual void find_sets(const Store& store, const HashedKeys& keys, bool* hits, u64* sets) const;

  // The two ends of a build on many machines. The second writes the segments under the output's
  // header.
  virtual void write_slice(const SliceSpec& slice, const Partitioner& hashes, Output& output) const;
  virtual void join_slices(const BuildSpec& spec, u64 keys, std::span<const fs::path> slices,
                           Output& output) const;

  // Says that it lacks the ability, and names the sound alternative.
  [[noreturn]] void refuse(const fs::path& file, Ability ability) const;

 protected:
  using KindTraits::KindTraits;
};

class ExactKind : public KindOps {
 public:
  double rate(const KeyScheme&, const SegmentEntry&, double) const final { return 0; }
  bool takes(const KindOps& other) const final { return other.facts.exact; }

 protected:
  using KindOps::KindOps;
};

// For a job whose result would lose the labels.
void require_unlabelled(const Store& store, const char* job);

inline const KindOps& ops_of(const Store& store) {
  return static_cast<const KindOps&>(store.kind());
}

}  // namespace bitsieve
