// Merging and comparing bitmaps and tallies, in any mix. With any other exact kind, they are
// intervals.
#include "kinds/dense/dense.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

bool is_dense(const Store& store) {
  return &store.kind() == &bitmap_kind() || &store.kind() == &tally_kind();
}

// The values that the result can hold.
std::optional<Interval> result_span(const Stores& inputs, MergeOp op) {
  std::optional<Interval> all = span_of(*inputs.front());
  for (const auto& input : inputs) {
    const std::optional<Interval> span = span_of(*input);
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
    if (const auto own = span_of(*input)) covered += own->last - own->first + 1;
  }
  return span.last - span.first >=
         std::min<u128>(kMaxStatedSpan + kPageBits, 2 * covered + 2 * kMaxFoundSpan);
}

}  // namespace

void DenseKind::merge(Output& output, const Stores& inputs, const MergeOptions& options) const {
  if (!std::ranges::all_of(inputs, [](const auto& input) { return is_dense(*input); }))
    return ranges_kind().merge(output, inputs, options);
  // Counts go on only where they mean something. Otherwise a tally is the set of its values.
  const bool counts = (options.op == MergeOp::unite || options.op == MergeOp::intersect) &&
                      std::ranges::all_of(inputs, [](const auto& input) {
                        return input->kind().facts.counts_repeats;
                      });
  const KindOps& result = counts ? tally_kind() : bitmap_kind();
  output.contents.header = {result.id, inputs.front()->scheme()};
  if (!counts) output.contents.notes &= ~kNoteInterrupted;
  const std::optional<Interval> span = result_span(inputs, options.op);
  if (!span) return;
  if (is_too_wide(inputs, *span)) {
    if (counts)
      fail(ErrorCode::refused, "the values of these tallies lie too far apart for one file");
    return ranges_kind().merge(output, inputs, options);
  }
  const SegmentEntry entry = covering(result.cell_bits, *span);
  std::vector<PageFeed> feeds;
  for (const auto& input : inputs)
    feeds.push_back(feed_from_page(*input, result.cell_bits, entry.first_page));
  SegmentWriter writer = output.begin_segment(entry, 0);
  combine_pages(writer, options.op, feeds);
  output.end_segment(writer, writer.census().occupied);
}

Comparison DenseKind::compare(const Store& a, const Store& b, const Budget& budget,
                              bool keep) const {
  if (!is_dense(b)) return ranges_kind().compare(a, b, budget, keep);
  const auto bits_of = [keep](const Store& store) -> BitFeed {
    return {[&store, keep](u64 first, u64 count, const Segment::TakePage& take) {
              MemberPages(store).scan(first, count, keep, take);
            },
            keep && store.kind().cell_bits == 1};
  };
  const auto size_of = [&](const Store& store) {
    const auto [first, end] = MemberPages(store).pages();
    // The sums and counts of a file that is open for writing lag behind its cells.
    if (store.word(Word::epoch) % 2 != 0)
      return count_overlap(bits_of(store), bits_of(store), first, end, false, budget).both;
    u64 size = 0;
    for (const Segment* segment : store.segments()) {
      // A bitmap's count can be off where an add raced a remove.
      const bool counted = store.kind().facts.counts_repeats || store.word(Word::notes) == 0;
      size += counted ? segment->keys() : 0;
      if (!counted)
        segment->each_entry(
            [&](u64 number, PageEntry) { size += segment->page_entry(number).sum(); });
    }
    return size;
  };
  const auto in_a = MemberPages(a).pages();
  const auto in_b = MemberPages(b).pages();
  const u64 first = std::max(in_a.first, in_b.first);
  const u64 end = std::max(first, std::min(in_a.second, in_b.second));
  const u64 both = count_overlap(bits_of(a), bits_of(b), first, end, false, budget).both;
  return from_sizes(std::max(both, size_of(a)), std::max(both, size_of(b)), both, true);
}

}  // namespace bitsieve
