#pragma once

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <deque>
#include <queue>

#include "base/pipeline.h"
#include "spill/record_run.h"

namespace bitsieve {

// How much one thread gathers before it sorts. A vector can take three times its size while it
// grows.
inline u64 unsorted_bytes(const Budget& budget) {
  return std::min(budget.of(share::kUnsorted) / 3 / budget.threads, 256 * kMiB);
}

// A merge sort within the budget, by the records' operator<.
template <class Record>
class Sorter {
 public:
  Sorter(const Budget& budget, Share runs)
      : budget_(budget), spool_(budget, budget.of(runs)), lanes_(budget.threads) {}

  // From all threads at once.
  void add(unsigned thread, const Record& record) {
    std::vector<Record>& lane = lanes_[thread].records;
    lane.push_back(record);
    if (lane.size() == most_) put_away(lane);
  }

  // Passes on all that were added, in order.
  template <class Take>
  void finish(Take take) {
    run_jobs(budget_.threads, lanes_.size(),
             [&](const Job& job) { put_away(lanes_[job.number].records); });
    lanes_.clear();
    const size_t at_once = budget_.of(share::kMerging) / RecordRun<Record>::kBlockBytes;
    while (runs_.size() > at_once) {
      RecordRun<Record> joined(spool_);
      merge(at_once, [&](const Record& record) { joined.append(record); });
      joined.close();
      runs_.push_back(std::move(joined));
    }
    merge(runs_.size(), take);
  }

 private:
  struct alignas(kLineBytes) Lane {
    std::vector<Record> records;
  };

  struct Cursor {
    const RecordRun<Record>* run = nullptr;
    size_t next_block = 0;
    std::span<const Record> left;
    Buffer scratch;

    bool refill() {
      if (left.empty() && next_block < run->blocks()) left = run->block(next_block++, scratch);
      return !left.empty();
    }
  };

  void put_away(std::vector<Record>& records) {
    boost::sort::pdqsort_branchless(records.begin(), records.end());
    RecordRun<Record> run(spool_);
    for (const Record& record : records) run.append(record);
    run.close();
    records.clear();
    const std::lock_guard lock(mutex_);
    runs_.push_back(std::move(run));
  }

  // Uses up the first so many runs.
  template <class Take>
  void merge(size_t count, Take take) {
    std::vector<Cursor> cursors(count);
    const auto later = [](const Cursor* a, const Cursor* b) {
      return b->left.front() < a->left.front();
    };
    std::priority_queue<Cursor*, std::vector<Cursor*>, decltype(later)> heap(later);
    for (size_t i = 0; i < count; ++i) {
      cursors[i].run = &runs_[i];
      if (cursors[i].refill()) heap.push(&cursors[i]);
    }
    while (!heap.empty()) {
      Cursor* const least = heap.top();
      heap.pop();
      do {
        take(least->left.front());
        least->left = least->left.subspan(1);
      } while (least->refill() && (heap.empty() || !later(least, heap.top())));
      if (!least->left.empty()) heap.push(least);
    }
    runs_.erase(runs_.begin(), runs_.begin() + static_cast<i64>(count));
  }

  const Budget& budget_;
  Spool spool_;
  std::vector<Lane> lanes_;
  size_t most_ = unsorted_bytes(budget_) / sizeof(Record);
  std::mutex mutex_;
  std::deque<RecordRun<Record>> runs_;
};

}  // namespace bitsieve
