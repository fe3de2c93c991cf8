#pragma once

#include "sets/interval_source.h"
#include "spill/record_run.h"

namespace bitsieve {

// Sorted intervals that wait in a spool. A lone value takes one word, its step from the one before.
class IntervalRun {
 public:
  explicit IntervalRun(Spool& spool) : run_(spool) {}

  // By their first value. Those that overlap or touch are joined.
  void append(const Interval& interval);
  void close();
  bool empty() const { return run_.blocks() == 0; }
  std::unique_ptr<IntervalSource> read() const;

 private:
  void put(const Interval& interval);

  RecordRun<u64> run_;
  u128 reached_ = 0;
  std::optional<Interval> last_;
};

}  // namespace bitsieve
