#pragma once

#include "sets/interval_source.h"
#include "spill/sorter.h"

namespace bitsieve {

// Sorted intervals that wait in a spool.
class IntervalRun {
 public:
  explicit IntervalRun(Spool& spool) : run_(spool) {}

  // By their first value. Those that overlap or touch are joined.
  void append(const Interval& interval);
  void close();
  bool empty() const { return run_.blocks() == 0; }
  std::unique_ptr<IntervalSource> read() const;

 private:
  RecordRun<Interval> run_;
  std::optional<Interval> last_;
};

}  // namespace bitsieve
