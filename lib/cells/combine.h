// Merging and comparing the cells of files, page by page.
#pragma once

#include <bitsieve/merge.h>

#include "store/segment.h"
#include "store/segment_writer.h"

namespace bitsieve {

// Passes on one input's pages that are not empty in a range, in order, numbered as in the output.
using PageFeed = std::function<void(u64 first, u64 count, const Segment::TakePage& take)>;

// Writes the whole segment, a window at a time and one input at a time, in constant memory.
void combine_pages(SegmentWriter& writer, MergeOp op, std::span<const PageFeed> feeds);

// Cells that are occupied: in the first file, in the second, and in both.
struct Overlap {
  u64 a = 0;
  u64 b = 0;
  u64 both = 0;
};

// One file's pages, as a bit for each cell.
struct BitFeed {
  PageFeed feed;
  bool in_place;  // The bits stay where they are after the call.
};

// Over the pages from `first` up to `end`. Unless `count_each`, it counts only what both have.
Overlap count_overlap(const BitFeed& a, const BitFeed& b, u64 first, u64 end, bool count_each,
                      const Budget& budget);

// It leaves out the Jaccard index.
Comparison from_sizes(u64 a, u64 b, u64 both, bool exact);

}  // namespace bitsieve
