// Turns partitioned hashes into the solved pages of a segment, window by window.
#pragma once

#include "spill/partitioner.h"
#include "store/segment_writer.h"

namespace bitsieve {

struct RibbonFill {
  SegmentEntry entry;
  bool repeats = true;  // Some hash may come more than once.
  // Gets the pages in order, numbered as in the segment. A page's sum is its code. Without it, no
  // page is solved.
  std::function<void(Window& window, u64 from, u64 to)> take = {};
  // Puts in the window the pages that have no hashes here. Optional.
  std::function<void(Window&)> preload = {};
};

// Returns the distinct hashes of the pages that it has not solved, which include those that reach
// beyond the partitioner's range. Throws if keys crowd a page.
std::vector<u64> fill_ribbon(const RibbonFill& fill, const Partitioner& hashes,
                             const Budget& budget);

[[noreturn]] void refuse_crowd();

}  // namespace bitsieve
