#pragma once

#include <deque>
#include <mutex>

#include "keys/hashed_keys.h"
#include "sets/interval_run.h"

namespace bitsieve {

// A merge sort within the budget. Values of 128 bits cluster too unevenly for the partitioner's
// equal ranges.
class IntervalSorter {
 public:
  explicit IntervalSorter(const Budget& budget);

  // From all threads at once.
  void add(unsigned thread, const HashedKeys& values);
  void add(unsigned thread, const Interval& values);
  // Runs whose union is all that was added, few enough to read side by side. They last as long as
  // this.
  IntervalSources finish();

 private:
  struct alignas(kLineBytes) Lane {
    std::vector<u64> naturals;  // The usual ids, which sort three times faster than intervals.
    std::vector<Interval> intervals;
  };

  void put_away_if_full(Lane& lane);
  void put_away(Lane& lane);

  const Budget& budget_;
  Spool spool_;
  std::vector<Lane> lanes_;
  std::mutex mutex_;
  std::deque<IntervalRun> runs_;
};

}  // namespace bitsieve
