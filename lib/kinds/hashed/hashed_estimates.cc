// What filters' cells say of their rates, and of the keys that they share.
#include <cmath>

#include "cells/cell_math.h"
#include "cells/combine.h"
#include "kinds/hashed/hashed_kind.h"

namespace bitsieve {

double HashedKind::present_rate(const KeyScheme& scheme, const SegmentEntry& entry,
                                const SumHistogram&, u64 occupied) const {
  return rate(scheme, entry, estimate_keys(entry, occupied));
}

void HashedKind::describe(const Store& store, const SegmentEntry& entry, const SumHistogram& sums,
                          SegmentInfo& info) const {
  const u64 occupied =
      counts_occupied(store.scheme(), entry) ? store.word(Word::occupied_cells) : info.bits_set;
  info.fill = ratio(occupied, entry.cells);
  info.fpr_now = present_rate(store.scheme(), entry, sums, occupied);
}

const char* unlikeness(const Store& a, const Store& b) {
  if (a.scheme() != b.scheme()) return "hashes or seeds";
  if (a.segments().size() != 1 || b.segments().size() != 1) return "segments";
  const SegmentEntry& first = a.segments().front()->entry();
  const SegmentEntry& second = b.segments().front()->entry();
  if (same_cells(first, second)) return nullptr;
  return first.cells == second.cells && first.k == second.k ? "salts" : "sizes";
}

void require_alike(const Store& a, const Store& b, const char* action) {
  const char* const difference = unlikeness(a, b);
  if (difference == nullptr) return;
  fail(ErrorCode::refused,
       "cannot {} {} and {}: their {} are not alike; build both with <like> one file that is large "
       "enough for either",
       action, a.name(), b.name(), difference);
}

Comparison HashedKind::compare(const Store& a, const Store& b, const Budget& budget,
                               bool keep) const {
  require_alike(a, b, "compare");
  const auto bits_of = [keep](const Store& store) -> BitFeed {
    const Segment& segment = *store.segments().front();
    const bool wide = store.kind().cell_bits > 1;
    return {[&segment, keep, wide](u64 first, u64 count, const Segment::TakePage& take) {
              alignas(kLineBytes) std::array<u8, kPageBytes> bits{};
              segment.scan(
                  first, count,
                  [&](u64 number, const u8* page) {
                    if (wide)
                      cells_to_bits(segment.entry().cell_bits, page, kAnyCount, bits.data());
                    take(number, wide ? bits.data() : page);
                  },
                  keep);
            },
            keep && !wide};
  };
  const Segment& first = *a.segments().front();
  const Overlap cells = count_overlap(bits_of(a), bits_of(b), 0, first.pages(), true, budget);
  const double in_a = estimate_keys(first.entry(), cells.a);
  const double in_b = estimate_keys(first.entry(), cells.b);
  const double in_either = estimate_keys(first.entry(), cells.a + cells.b - cells.both);
  // The stored counts are the better figures; the cells give the share that is common.
  const u64 size_a = first.keys();
  const u64 size_b = b.segments().front()->keys();
  const double share = in_a + in_b == 0 ? 0 : std::max(0.0, 1 - in_either / (in_a + in_b));
  const u64 both = std::llround(share * static_cast<double>(size_a + size_b));
  return from_sizes(size_a, size_b, std::min({both, size_a, size_b}), false);
}

}  // namespace bitsieve
