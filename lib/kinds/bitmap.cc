#include "kinds/bitmap.h"

#include "kinds/cell_layout.h"

namespace bitsieve {
namespace {

template <unsigned kBits>
class DenseLayout final : public CellLayout<kBits> {
 public:
  DenseLayout(Kind kind, const SegmentEntry& entry)
      : CellLayout<kBits>(entry.cells), values_(values_of(kind, entry)) {}

  std::span<const u64> locate(const Digests& keys, u64* room) const override {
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

bool accepts(const Design& design, const SegmentEntry& entry) {
  const Interval values = values_of(design.kind, entry);
  const Interval allowed = dense_values(design.rule);
  return entry.k == 1 && entry.cells % cells_per_page(design.kind) == 0 &&
         contains(allowed, values.first) && contains(allowed, values.last);
}

template <unsigned kBits>
std::unique_ptr<Layout> make_layout(const Design& design, const SegmentEntry& entry) {
  return std::make_unique<DenseLayout<kBits>>(design.kind, entry);
}

}  // namespace

constexpr KindTraits kBitmapKind = {
    .kind = Kind::bitmap, .removes = true, .accepts = accepts, .layout = make_layout<1>};
constexpr KindTraits kTallyKind = {
    .kind = Kind::tally, .counts_repeats = true, .accepts = accepts, .layout = make_layout<2>};

SegmentEntry covering(Kind kind, const Interval& values) {
  const u64 per_page = cells_per_page(kind);
  const auto first_page = static_cast<u64>(values.first / per_page);
  const auto last_page = static_cast<u64>(values.last / per_page);
  return {.cells = (last_page - first_page + 1) * per_page, .first_page = first_page, .k = 1};
}

std::optional<SegmentEntry> next_dense_segment(const Design& design,
                                               const std::optional<Interval>& range,
                                               const Interval& wanted) {
  const Interval allowed = dense_values(design.rule);
  const Interval needed = hull(range, wanted);
  const u128 size = range ? range->last - range->first + 1 : 0;
  // Growth has overshot the values before, so the limit for a range that was found is doubled too.
  const u128 most = std::min<u128>(kMaxStatedSpan, std::max<u128>(2 * size, kMaxFoundSpan + size));
  if (needed.last - needed.first > most || !contains(allowed, needed.first) ||
      !contains(allowed, needed.last)) {
    return std::nullopt;
  }
  if (!range) return covering(design.kind, wanted);
  const u128 step = std::min(size, most - std::min(most, size));
  if (wanted.last > range->last) {
    return covering(design.kind,
                    {range->last + 1, std::clamp(range->last + step, wanted.last, allowed.last)});
  }
  return covering(design.kind,
                  {std::clamp(range->first - step, allowed.first, wanted.first), range->first - 1});
}

Interval values_of(Kind kind, const SegmentEntry& entry) {
  const u128 first = u128{entry.first_page} * cells_per_page(kind);
  return {first, first + entry.cells - 1};
}

}  // namespace bitsieve
