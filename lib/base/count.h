#pragma once

#include <bitsieve/info.h>

#include "base/numbers.h"

namespace bitsieve {

// Counts members of the 128-bit value space, all 2^128 of them if need be.
class WideCount {
 public:
  WideCount() = default;
  explicit WideCount(u128 n) : low_(n) {}

  // Of a set whose last member has this rank.
  static WideCount of_rank(u128 last) {
    WideCount count;
    count.add({0, last});
    return count;
  }

  void add(const Interval& interval) {
    low_ += interval.last - interval.first + 1;
    everything_ = low_ == 0;  // Intervals are disjoint, so the sum wraps only at 2^128.
  }

  // Of sets that share no member.
  WideCount operator+(const WideCount& other) const {
    WideCount sum(low_ + other.low_);
    sum.everything_ = everything_ || other.everything_ || sum.low_ < low_;
    return sum;
  }

  // Less a subset.
  WideCount operator-(const WideCount& other) const {
    WideCount rest(low_ - other.low_);
    rest.everything_ = everything_ && !other.everything_ && other.low_ == 0;
    return rest;
  }
  Count count() const;

 private:
  u128 low_ = 0;
  bool everything_ = false;
};

inline Count to_count(u64 n) {
  return WideCount(n).count();
}

}  // namespace bitsieve
