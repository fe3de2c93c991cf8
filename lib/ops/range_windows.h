#pragma once

#include <atomic>
#include <mutex>

#include "store/store.h"

namespace bitsieve {

// A `ranges` file as windows of pages, so that lookups can be grouped by where they will end.
class RangeWindows {
 public:
  explicit RangeWindows(const Segment& segment);

  u64 count() const { return count_; }

  // These are safe from any number of threads.
  // The only window that can hold the value. It reads one page of each window that it passes.
  u64 find(u128 value) const;
  void test(u64 window, const Digests& values, bool* hits) const;
  void release(u64 window) const;

 private:
  u128 start_of(u64 window) const;

  const Segment& segment_;
  u64 count_;
  PageSet known_;
  Buffer starts_;
  mutable std::mutex mutex_;
};

}  // namespace bitsieve
