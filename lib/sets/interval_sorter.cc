#include "sets/interval_sorter.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "base/pipeline.h"
#include "sets/algebra.h"
#include "spill/sorter.h"

namespace bitsieve {

IntervalSorter::IntervalSorter(const Budget& budget)
    : budget_(budget), spool_(budget, budget.of(share::kRuns)), lanes_(budget.threads) {}

void IntervalSorter::add(unsigned thread, const HashedKeys& values) {
  Lane& lane = lanes_[thread];
  if (values.words[1] == nullptr) {
    lane.naturals.insert(lane.naturals.end(), values.first().begin(), values.first().end());
  } else {
    for (size_t i = 0; i < values.size; ++i)
      lane.intervals.push_back({values.value(i), values.value(i)});
  }
  put_away_if_full(lane);
}

void IntervalSorter::add(unsigned thread, const Interval& values) {
  lanes_[thread].intervals.push_back(values);
  put_away_if_full(lanes_[thread]);
}

void IntervalSorter::put_away_if_full(Lane& lane) {
  if (lane.naturals.size() * 8 + lane.intervals.size() * sizeof(Interval) >=
      unsorted_bytes(budget_))
    put_away(lane);
}

void IntervalSorter::put_away(Lane& lane) {
  boost::sort::pdqsort_branchless(lane.naturals.begin(), lane.naturals.end());
  boost::sort::pdqsort_branchless(
      lane.intervals.begin(), lane.intervals.end(),
      [](const Interval& a, const Interval& b) { return a.first < b.first; });
  IntervalRun run(spool_);
  auto interval = lane.intervals.begin();
  for (const u64 natural : lane.naturals) {
    const u128 value = kIntegerZero + natural;
    for (; interval != lane.intervals.end() && interval->first < value; ++interval)
      run.append(*interval);
    run.append({value, value});
  }
  for (; interval != lane.intervals.end(); ++interval) run.append(*interval);
  run.close();
  lane.naturals.clear();
  lane.intervals.clear();
  const std::lock_guard lock(mutex_);
  if (!run.empty()) runs_.push_back(std::move(run));
}

IntervalSources IntervalSorter::finish() {
  run_jobs(budget_.threads, lanes_.size(), [&](const Job& job) { put_away(lanes_[job.number]); });
  lanes_.clear();
  const size_t at_once = budget_.of(share::kMerging) / RecordRun<u64>::kBlockBytes;
  for (;;) {
    IntervalSources sources;
    for (size_t i = 0; i < std::min(at_once, runs_.size()); ++i) sources.push_back(runs_[i].read());
    if (sources.size() == runs_.size()) return sources;
    IntervalRun joined(spool_);
    combine_intervals(MergeOp::unite, sources,
                      [&](const Interval& values) { joined.append(values); });
    joined.close();
    runs_.erase(runs_.begin(), runs_.begin() + static_cast<i64>(sources.size()));
    runs_.push_back(std::move(joined));
  }
}

}  // namespace bitsieve
