// The index of a `ranges` segment. Its first level has the first member of each page, and each
// further level the first of each page of the level below, until one page holds a level.
#pragma once

#include <boost/container/static_vector.hpp>

#include "store/segment.h"

namespace bitsieve {

inline constexpr u64 kIndexFan = kPageBytes / sizeof(u128);

struct IndexLevel {
  u64 first_page;
  u64 entries;

  u64 end_page() const { return first_page + ceil_div(entries, kIndexFan); }
};

// The lowest first.
using IndexLevels = boost::container::static_vector<IndexLevel, 8>;
IndexLevels index_levels(u64 member_pages);

// A search takes at most so many values in step, which overlaps their cache misses.
inline constexpr size_t kSearchGroup = 64;

// Finds the one page that can hold each value. It checks the pages that it reads. Safe from any
// number of threads.
class PageIndex {
 public:
  explicit PageIndex(const SegmentEntry& entry) : levels_(index_levels(entry.limit)) {}

  // Reads a page of each level.
  void descend(const Segment& segment, std::span<const u128> values, u32* pages) const;
  u64 page_of(const Segment& segment, u128 value) const {
    u32 page = 0;
    descend(segment, {&value, 1}, &page);
    return page;
  }
  // For values that are known to be in so many pages from `first` on.
  void search(const Segment& segment, u64 first, u64 count, std::span<const u128> values,
              u32* pages) const;
  u128 first_of(const Segment& segment, u64 page) const;
  void release(const Segment& segment, u64 page) const {
    segment.release(levels_.front().first_page + page / kIndexFan, 2);
  }

 private:
  friend class PageGuide;

  // Moves each of `found` on by less than `count`, to the last entry that is not above its value.
  static void narrow(const Segment& segment, const IndexLevel& level, u64 count,
                     std::span<const u128> values, u32* found);

  IndexLevels levels_;
};

// A table from the top bits of a value to its page or nearly, of 8 to 16 bytes a page. To make it
// reads the whole index.
class PageGuide {
 public:
  PageGuide(const PageIndex& index, const Segment& segment);

  void find(const Segment& segment, std::span<const u128> values, u32* pages) const;

 private:
  IndexLevel level_;
  u128 least_;
  unsigned shift_ = 0;
  std::vector<u32> pages_;
};

}  // namespace bitsieve
