#pragma once

#include <deque>

#include "kinds/ranges/page_packer.h"
#include "spill/spool.h"
#include "store/output.h"

namespace bitsieve {

// Writes the one segment of a `ranges` file. The page table comes first in the file, so the pages
// wait in a spool until they have been counted.
class RangesWriter : Pinned {
 public:
  explicit RangesWriter(Output& output);

  // These two take members in order. A page of another segment is copied as it is, at the end.
  void append(const Interval& interval, u64 set = 0);
  void copy_page(const Segment& from, u64 number, u128 first);
  // The pages that are copied hold what a file has, less the runs of its other pages.
  void count_copied(u128 members, u64 intervals) {
    members_ += members;
    intervals_ += intervals;
  }
  void uncount(const Interval& run) {
    members_ -= run.last - run.first + 1;
    --intervals_;
  }

  // Returns the number of members, up to 2^64 - 1.
  u64 finish();

 private:
  // Some pages in a row: in the spool, or else in the other segment.
  struct Piece {
    Extent spooled;
    u64 first = 0;
    u64 pages = 0;
  };

  // The pages of members, or of one level of the index.
  struct Level {
    std::vector<Piece> pieces;
    std::vector<u8> open;  // What is not in a piece yet.
    u64 pages = 0;
  };

  void put_away(Level& level);
  void note_page(size_t level, u128 first);

  Output& output_;
  Spool spool_;
  PagePacker packer_;
  std::deque<Level> levels_{2};
  const Segment* other_ = nullptr;
  std::optional<u128> last_;
  u128 members_ = 0;  // It wraps at 2^128.
  u64 intervals_ = 0;
};

}  // namespace bitsieve
