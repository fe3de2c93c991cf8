#pragma once

#include "sets/interval_source.h"
#include "spill/spool.h"

namespace bitsieve {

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

}  // namespace bitsieve
