#include "cells/cell_math.h"
#include "cells/staged_change.h"
#include "kinds/dense/dense.h"

namespace bitsieve {
namespace {

// The segment that takes a range nearer to holding `wanted`, at least doubling it where the values
// and the limit allow. Nothing if the two together would be too wide.
std::optional<SegmentEntry> next_dense_segment(const Store& store,
                                               const std::optional<Interval>& range,
                                               const Interval& wanted) {
  const Interval allowed = dense_values(store.scheme().rule);
  const unsigned bits = store.kind().cell_bits;
  const Interval needed = hull(range, wanted);
  const u128 size = range ? range->last - range->first + 1 : 0;
  // Growth has overshot the values before, so the limit for a range that was found is doubled too.
  const u128 most = std::min<u128>(kMaxStatedSpan, std::max<u128>(2 * size, kMaxFoundSpan + size));
  if (needed.last - needed.first > most || !contains(allowed, needed)) return std::nullopt;
  if (!range) return covering(bits, wanted);
  const u128 step = std::min(size, most - std::min(most, size));
  if (wanted.last > range->last) {
    return covering(bits,
                    {range->last + 1, std::clamp(range->last + step, wanted.last, allowed.last)});
  }
  return covering(bits,
                  {std::clamp(range->first - step, allowed.first, wanted.first), range->first - 1});
}

class DenseEditor final : public Editor {
 public:
  explicit DenseEditor(WritableStore& file)
      : Editor(file, [this](const Interval& wanted) { return make_room(wanted); }),
        first_span_(span_of(store())) {}

  std::optional<Interval> values() const override { return span_of(store()); }

  void add(const HashedKeys& values, std::span<const Interval> ranges) override {
    if (values.size == 0 && ranges.empty()) return;
    const WritableStore::Change change(file());
    const auto reach_all = [&](bool add) {
      reach_values(change, values, add);
      for (const Interval& range : ranges) reach_range(change, range, add);
    };
    // All that can fail comes before the first count changes.
    if (store().kind().facts.counts_repeats) reach_all(false);
    change.apply([&] { reach_all(true); });
  }

  void add(StagedChange& change) override { change.add_new(nullptr); }

  void add_new(const HashedKeys& keys, const Announce& announce) override {
    if (announce) announce(0, keys.size);
    add(keys, {});
  }

  void add_spots(const Segment& segment, std::span<const u64> spots) override {
    add_counted(segment, spots, key_count_word(segment.index()));
  }

  void reach_range(const WritableStore::Change& change, const Interval& values, bool add) override {
    const u64 per_page = kPageBits / store().kind().cell_bits;
    for (const Segment* segment : store().segments()) {
      const Interval own = values_of(segment->entry());
      if (values.last < own.first || values.first > own.last) continue;
      const u64 end = static_cast<u64>(std::min(values.last, own.last) - own.first) + 1;
      for (auto at = static_cast<u64>(std::max(values.first, own.first) - own.first); at < end;) {
        const u64 stop = std::min(end, round_up(at + 1, per_page));
        change.open_page(*segment, at / per_page);
        if (add)
          count(add_run(store().kind().cell_bits, {segment->data()}, at, stop - at, true),
                key_count_word(segment->index()));
        at = stop;
      }
    }
  }

 private:
  void reach_values(const WritableStore::Change& change, const HashedKeys& values, bool add) {
    for (const Segment* segment : store().segments()) {
      layout_of(*segment).each_slice(values, [&](size_t, std::span<const u64> spots) {
        std::array<u64, kBatchKeys> inside;
        const auto end = std::ranges::copy_if(
            spots, inside.begin(),
            [last = layout_of(*segment).last_spot()](u64 spot) { return spot <= last; });
        open_pages(change, *segment, {inside.begin(), end.out});
        if (add) add_spots(*segment, {inside.begin(), end.out});
      });
    }
  }

  Fault make_room(const Interval& values) {
    for (;;) {
      const size_t seen = store().segments().size();
      const std::optional<Interval> range = span_of(store());
      if (range && contains(*range, values)) return nullptr;
      const std::optional<SegmentEntry> entry = next_dense_segment(store(), range, values);
      if (!entry || seen == kMaxSegments) {
        // Only what can never fit, whichever keys come first, is the key's own fault.
        const Interval needed = hull(first_span_, values);
        const Interval allowed = dense_values(store().scheme().rule);
        return needed.last - needed.first > kMaxStatedSpan || !contains(allowed, values)
                   ? "lies too far from the file's range for it to grow; use <kind ranges>"
                   : kTooFarApart;
      }
      file().grow(seen, [&] { return *entry; });
    }
  }

  std::optional<Interval> first_span_;  // When the file was opened.
};

}  // namespace

std::unique_ptr<Editor> DenseKind::edit(WritableStore& file) const {
  return std::make_unique<DenseEditor>(file);
}

}  // namespace bitsieve
