// Merges of the exact kinds, in any mix.
#include <algorithm>

#include "kinds/bitmap.h"
#include "ops/combine.h"
#include "ops/intervals.h"
#include "ops/members.h"

namespace bitsieve {
namespace {

// The values that the result can hold.
std::optional<Interval> result_span(const Stores& inputs, MergeOp op) {
  std::optional<Interval> all = inputs.front()->span();
  for (const auto& input : inputs) {
    const std::optional<Interval> span = input->span();
    if (op == MergeOp::intersect) {
      if (!all || !span || span->first > all->last || span->last < all->first) return std::nullopt;
      all = {std::max(all->first, span->first), std::min(all->last, span->last)};
    } else if (op != MergeOp::subtract && span) {
      all = hull(all, *span);
    }
  }
  return all;
}

// A bitmap's table costs as much as its span, so distant ranges are better kept as intervals.
bool is_too_wide(const Stores& inputs, const Interval& span) {
  u128 covered = 0;
  for (const auto& input : inputs) {
    if (const auto own = input->span()) covered += own->last - own->first + 1;
  }
  return span.last - span.first >=
         std::min<u128>(kMaxStatedSpan + kPageBits, 2 * covered + 2 * kMaxFoundSpan);
}

void merge_dense(Output& output, const Stores& inputs, MergeOp op, const Interval& span,
                 const Budget& budget) {
  const Kind kind = output.contents.header.design.kind;
  const SegmentEntry entry = covering(kind, span);
  std::vector<PageFeed> feeds;
  for (const auto& input : inputs) feeds.push_back(feed_from_page(*input, kind, entry.first_page));
  SegmentWriter writer = output.begin_segment(entry, 0);
  combine_pages(writer, op, feeds, budget);
  output.end_segment(writer, writer.census().occupied);
}

void merge_intervals(Output& output, const Stores& inputs, MergeOp op, const Budget& budget) {
  output.contents.header.design.kind = Kind::ranges;
  IntervalSources sources;
  for (const auto& input : inputs)
    sources.push_back(members_of(*input, kAnyCount, inputs.size() > kFewInputs));
  write_combined(output, op, sources, budget);
}

}  // namespace

PageFeed feed_from_page(const Store& store, Kind kind, u64 base) {
  return [&store, kind, base](u64 first, u64 count, const Segment::TakePage& take) {
    const auto renumber = [&](u64 number, const u8* page) { take(number - base, page); };
    if (store.kind() == kind) return scan_absolute(store, base + first, count, false, renumber);
    MemberPages(store).scan(base + first, count, false, renumber);
  };
}

void merge_sets(Output& output, const Stores& inputs, MergeOp op, const Budget& budget) {
  const auto count = [&](Kind kind) {
    return static_cast<size_t>(
        std::ranges::count_if(inputs, [=](const auto& input) { return input->kind() == kind; }));
  };
  Design design = inputs.front()->design();
  // Counts go on only where they mean something. Otherwise a tally is the set of its values.
  const bool counts =
      count(Kind::tally) == inputs.size() && (op == MergeOp::unite || op == MergeOp::intersect);
  design.kind = counts ? Kind::tally : Kind::bitmap;
  output.contents.header = {.design = design};
  if (!counts) output.contents.notes &= ~kNoteInterrupted;
  if (count(Kind::ranges) != 0) return merge_intervals(output, inputs, op, budget);
  const std::optional<Interval> span = result_span(inputs, op);
  if (!span) return;
  if (!is_too_wide(inputs, *span)) return merge_dense(output, inputs, op, *span, budget);
  if (counts)
    fail(ErrorCode::refused, "the values of these tallies lie too far apart for one file");
  merge_intervals(output, inputs, op, budget);
}

}  // namespace bitsieve
