// What the merges of all kinds share.
#pragma once

#include <bitsieve/merge.h>

#include <memory>
#include <vector>

#include "store/output.h"

namespace bitsieve {

using Stores = std::vector<std::unique_ptr<Store>>;

// Reading ahead in more files than this would push their pages out before they are used.
inline constexpr size_t kFewInputs = 8;

// Passes on one input's pages that are not empty in a range, in order, numbered as in the output.
using PageFeed = std::function<void(u64 first, u64 count, const Segment::TakePage& take)>;

PageFeed feed_of(const Segment& segment);
// A bitmap or tally as pages of `kind`, with the absolute page `base` as the first.
PageFeed feed_from_page(const Store& store, Kind kind, u64 base);

// Writes the whole segment, a window at a time and one input at a time, in constant memory.
void combine_pages(SegmentWriter& writer, MergeOp op, std::span<const PageFeed> feeds,
                   const Budget& budget);

// Whether a key has the same cells in both.
inline bool same_cells(const SegmentEntry& a, const SegmentEntry& b) {
  return a.cells == b.cells && a.k == b.k && a.salt == b.salt;
}

// Why two approximate filters are not alike, such as "sizes"; null if they are.
const char* unlikeness(const Store& a, const Store& b);
// Throws unless the two key rules, and whether the kinds are exact, agree.
void require_same_keys(const Store& a, const Store& b);
void require_alike(const Store& a, const Store& b, const char* action);

// The exceptions of the result once `next`, whose file is still open, has joined the inputs before
// it, which gave `kept`.
ExceptionList merge_exceptions(ExceptionList kept, std::span<const std::unique_ptr<Store>> before,
                               const Store& next, MergeOp op);

Comparison compare_stores(const Store& a, const Store& b, const Budget& budget, bool keep);

// Each sets the output's header and writes its segments.
void merge_filters(Output& output, const Stores& inputs, const MergeOptions& options,
                   const Budget& budget);
void merge_sets(Output& output, const Stores& inputs, MergeOp op, const Budget& budget);

}  // namespace bitsieve
