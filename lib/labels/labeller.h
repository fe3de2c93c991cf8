#pragma once

#include <map>

#include "base/count.h"
#include "labels/sets.h"
#include "spill/record_run.h"
#include "store/output.h"

namespace bitsieve {

// The lists of a labelled build, and the sets of them that its keys have.
class Labeller : Pinned {
 public:
  // What it takes besides its share. It is fixed, since the file's bytes depend on it.
  static constexpr u64 kMemory = 6 * kMiB;

  explicit Labeller(const Budget& budget);

  // The list's number among those that have come. Throws if they are too many.
  u16 enlist(std::string_view name);
  // After the last of those: its number in the file.
  u16 rank(u16 arrival) const { return ranks_[arrival]; }
  void rank_lists();
  size_t lists() const { return arrivals_.size(); }

  // These take ranks. `lists` are in order.
  u64 number_of(std::span<const u16> lists);
  void count(u16 list, const Interval& keys) { counts_[list].add(keys); }
  // All numbers so far are below this.
  u64 numbers() const { return lists() + forgotten_ + recent_.size(); }

  // The sets and the names, after the segment.
  void write(Output& output);

 private:
  void forget();

  std::map<std::string, u16, std::less<>> arrivals_;
  std::vector<u16> ranks_;
  std::vector<WideCount> counts_;
  Spool spool_;
  // A set is stored once, unless so many others have come between that it has been forgotten.
  RecordRun<u16> stored_{spool_};
  u64 forgotten_ = 0;
  std::vector<u16> recent_;
  std::vector<u32> table_;  // By hash: a place in `recent_`, plus 1.
  size_t known_ = 0;
};

}  // namespace bitsieve
