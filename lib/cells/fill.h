// Turns partitioned records into the pages of a segment, window by window.
#pragma once

#include <functional>

#include "cells/layout.h"
#include "spill/partitioner.h"
#include "store/segment_writer.h"

namespace bitsieve {

struct Filling {
  // A record is for page scale(record, page_factor) - page_shift.
  u64 page_factor = 0;
  u64 page_shift = 0;
  // The pages are numbered as the records have them, without the shift.
  std::function<void(Pages pages, std::span<const u64> records)> apply;
  // Puts in the window what it holds before the records. Optional.
  std::function<void(Window&)> preload = {};
};

Filling filling_for(const Layout& layout);

void fill_pages(SegmentWriter& writer, const Partitioner& records, const Filling& filling);

}  // namespace bitsieve
