// Visiting many spots of a file beyond the budget, so that it is read once and in order.
#pragma once

#include <functional>

#include "cells/layout.h"
#include "store/grouped_lookup.h"

namespace bitsieve {

// The spots of all the segments of a file, as one range of numbers. Segments that share their
// spots, as those of a `bloom` file do, lie on top of each other; the rest follow each other.
class SpotSpace {
 public:
  explicit SpotSpace(const Store& store, const Segment* only = nullptr);

  struct Member {
    const Segment* segment;
    u64 bias;  // What its spots are raised by.
  };

  std::span<const Member> members() const { return members_; }
  u64 last() const { return last_; }
  unsigned spots_per_key() const;

  // Calls `take(first_key, numbers)` for slices of the keys: spots_per_key() numbers for each key,
  // with kMaxU64 for one outside the file unless that is a valid number.
  void locate(const HashedKeys& keys,
              const std::function<void(size_t, std::span<const u64>)>& take) const;

  struct Stretch {
    unsigned thread;
    const Part& part;
    const Member& member;
    u64 first_page;
    u64 pages;

    // Passes on a part of bare numbers as the spots of the member's segment.
    void read_spots(const std::function<void(std::span<const u64>)>& take) const;
  };

  // Calls `visit` in parallel for each part and each segment that it reaches, and unmaps those
  // pages afterwards.
  using Visit = std::function<void(const Stretch&)>;
  void drain(const Partitioner& records, size_t record_bytes, const Budget& budget,
             std::string_view phase, const Visit& visit) const;

 private:
  const Store& store_;
  std::vector<Member> members_;
  u64 last_ = 0;
};

std::unique_ptr<GroupedLookup> group_by_spot(const Store& store, const Budget& budget);

}  // namespace bitsieve
