// Exact sets as streams of sorted intervals.
#pragma once

#include <bitsieve/merge.h>

#include <bit>
#include <functional>
#include <memory>
#include <vector>

#include "spill/spool.h"
#include "store/output.h"

namespace bitsieve {

// Gives intervals in order. They do not overlap, but may touch.
class IntervalSource {
 public:
  IntervalSource() = default;
  IntervalSource(const IntervalSource&) = delete;
  IntervalSource& operator=(const IntervalSource&) = delete;
  virtual ~IntervalSource() = default;

  bool next(Interval& interval) {
    if (at_ == run_.size()) {
      run_ = refill();
      at_ = 0;
      if (run_.empty()) return false;
    }
    interval = run_[at_++];
    return true;
  }

 private:
  // Empty at the end.
  virtual std::span<const Interval> refill() = 0;

  std::span<const Interval> run_;
  size_t at_ = 0;
};

using IntervalSources = std::vector<std::unique_ptr<IntervalSource>>;
using TakeInterval = std::function<void(const Interval&)>;

// Bit 0 stands for the value `start`.
template <class Take>
void each_run_of_bits(u64 bits, u128 start, const Take& take) {
  while (bits != 0) {
    const u64 beyond = bits + (bits & -bits);  // The carry runs to the end of the lowest run.
    take(Interval{start + std::countr_zero(bits), start + std::countr_zero(beyond) - 1});
    bits &= beyond;
  }
}

// The members of an exact file of any kind. `counts` is as for cells_to_bits(). One of `many`
// sources reads and holds only a page at a time.
std::unique_ptr<IntervalSource> members_of(const Store& store, unsigned counts = kAnyCount,
                                           bool many = false);

// Passes on the result in order, as intervals that neither overlap nor touch.
void combine_intervals(MergeOp op, const IntervalSources& sources, const TakeInterval& take);

// Sorted intervals that wait in a spool.
class IntervalRun {
 public:
  static constexpr size_t kBlockIntervals = 2048;

  explicit IntervalRun(Spool& spool) : spool_(&spool) {}

  // By their first value. Those that overlap or touch are joined.
  void append(const Interval& interval);
  void close();
  u64 size() const { return size_; }
  std::unique_ptr<IntervalSource> read() const;

 private:
  Spool* spool_;
  std::vector<Interval> block_;
  std::vector<Extent> blocks_;
  u64 size_ = 0;
};

// Writes the one segment of a `ranges` file. Returns its number of members, up to 2^64 - 1.
u64 write_ranges(Output& output, const IntervalRun& run, const Budget& budget);
void write_combined(Output& output, MergeOp op, const IntervalSources& sources,
                    const Budget& budget);

}  // namespace bitsieve
