#pragma once

#include <span>

#include "spill/partitioner.h"

namespace bitsieve {

// A set of 64-bit numbers that is meant to stay in the cache.
class NumberSet {
 public:
  // Empties it, and makes room for this many: in `room`, if that is large enough.
  void reset(size_t most, std::span<u64> room = {});
  size_t size() const { return size_; }

  // If `fresh` is not null, it gets for each number whether it is the first of its value.
  void insert(std::span<const u64> numbers, bool* fresh = nullptr);

 private:
  Buffer own_;
  u64* slots_ = nullptr;
  unsigned bits_ = 0;
  size_t size_ = 0;
  bool has_zero_ = false;
};

// The exact number of different records of 8 bytes, for which it may use `memory`.
u64 count_distinct(const Partitioner& records, const Budget& budget, u64 memory);
// The least of them, or the largest u64 if there are none.
u64 least_record(const Partitioner& records);

}  // namespace bitsieve
