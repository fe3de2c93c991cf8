#include "kinds/dense/dense.h"

#include "cells/cell_layout.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

template <unsigned kBits>
class DenseLayout final : public CellLayout<kBits> {
 public:
  explicit DenseLayout(const SegmentEntry& entry)
      : CellLayout<kBits>(entry.cells), values_(values_of(entry)) {}

  std::span<const u64> locate(const HashedKeys& keys, u64* room) const override {
    // No unsigned integer can wrap into a range that lies wholly among the unsigned integers.
    if (keys.words[1] == nullptr && values_.first >= kIntegerZero) {
      const auto base = static_cast<u64>(values_.first);
      if (base == 0) return keys.first();
      for (size_t i = 0; i < keys.size; ++i) room[i] = keys.words[0][i] - base;
    } else {
      for (size_t i = 0; i < keys.size; ++i) {
        const u128 offset = keys.value(i) - values_.first;
        room[i] = high_half(offset) == 0 ? static_cast<u64>(offset) : kMaxU64;
      }
    }
    return {room, keys.size};
  }

 private:
  Interval values_;
};

}  // namespace

SegmentEntry covering(unsigned cell_bits, const Interval& values) {
  const u64 per_page = kPageBits / cell_bits;
  const auto first_page = static_cast<u64>(values.first / per_page);
  const auto last_page = static_cast<u64>(values.last / per_page);
  return {.cells = (last_page - first_page + 1) * per_page,
          .first_page = first_page,
          .k = 1,
          .cell_bits = cell_bits};
}

Interval values_of(const SegmentEntry& entry) {
  const u128 first = u128{entry.first_page} * entry.cells_per_page();
  return {first, first + entry.cells - 1};
}

std::optional<Interval> span_of(const Store& store) {
  std::optional<Interval> all;
  for (const SegmentEntry& entry : store.entries()) all = hull(all, values_of(entry));
  return all;
}

bool DenseKind::accepts(const KeyScheme& scheme, std::span<const SegmentEntry> before,
                        const SegmentEntry& entry) const {
  const Interval own = values_of(entry);
  std::optional<Interval> range;
  for (const SegmentEntry& other : before) range = hull(range, values_of(other));
  // Each extends the range at one of its ends, so together they cover it once.
  return entry.k == 1 && entry.cells % entry.cells_per_page() == 0 &&
         contains(dense_values(scheme.rule), own) &&
         (!range || own.first == range->last + 1 || own.last + 1 == range->first);
}

std::unique_ptr<Finder> DenseKind::open(const KeyScheme&, const SegmentEntry& entry) const {
  if (cell_bits == 1) return std::make_unique<DenseLayout<1>>(entry);
  return std::make_unique<DenseLayout<2>>(entry);
}

std::unique_ptr<GroupedLookup> DenseKind::group(const Store& store, const Budget& budget) const {
  return group_by_spot(store, budget);
}

void DenseKind::describe(const Store&, const SegmentEntry& entry, const SumHistogram&,
                         SegmentInfo& info) const {
  if (cell_bits == 1) info.keys = info.bits_set;
  info.fill = ratio(info.keys, entry.cells);
}

const KindOps& bitmap_kind() {
  static constexpr DenseKind kBitmap(
      {Kind::bitmap,
       "bitmap",
       1,
       {.cells = "bits", .exact = true, .in_place = true, .removes = true}});
  return kBitmap;
}

const KindOps& tally_kind() {
  static constexpr DenseKind kTally(
      {Kind::tally,
       "tally",
       2,
       {.cells = "cells", .exact = true, .in_place = true, .counts_repeats = true}});
  return kTally;
}

}  // namespace bitsieve
