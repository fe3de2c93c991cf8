#include "cells/layout.h"

namespace bitsieve {
namespace {

void look_up_spots(const Segment& segment, std::span<const u64> spots, bool* hits) {
  const SpotFinder& finder = spots_of(segment);
  if (segment.all_checked()) return finder.test(segment.data(), spots, hits);
  segment.note_lookups(spots.size());
  const u64 last = finder.last_spot();
  const u64 factor = finder.page_factor();
  std::array<u16, kBatchKeys> waiting;
  size_t count = 0;
  for (size_t i = 0; i < spots.size(); ++i) {
    waiting[count] = i;
    count += (spots[i] <= last) & !segment.is_checked(scale(std::min(spots[i], last), factor));
  }
  if (count == 0) return finder.test(segment.data(), spots, hits);

  std::array<bool, kBatchKeys> empty;
  std::fill_n(empty.begin(), spots.size(), false);
  const auto page_at = [&](size_t n) { return scale(spots[waiting[n]], factor); };
  with_prefetch(
      count, kLinesAhead, [&](size_t n) { prefetch(segment.mapping().data() + 8 * page_at(n)); },
      [&](size_t n) { empty[waiting[n]] = segment.is_empty(page_at(n)); });
  // Asked for together, the pages of a cold file arrive many times faster than fault by fault.
  for (size_t n = 0; count > 1 && segment.reads_single_pages() && n < count; ++n) {
    const bool repeated = n != 0 && page_at(n) == page_at(n - 1);
    if (!empty[waiting[n]] && !repeated)
      segment.mapping().will_read(segment.offset_of(page_at(n)), kPageBytes);
  }
  for (size_t n = 0; n < count; ++n) {
    if (!empty[waiting[n]]) segment.require(page_at(n));
  }
  std::array<u64, kBatchKeys> kept;
  count = 0;
  for (size_t i = 0; i < spots.size(); ++i) {
    kept[count] = spots[i];
    count += empty[i] ? 0 : 1;
  }
  finder.test(segment.data(), {kept.data(), count}, hits);
  for (size_t i = spots.size(); i != count; --i) hits[i - 1] = !empty[i - 1] && hits[--count];
}

}  // namespace

void SpotFinder::find(const Segment& segment, const HashedKeys& keys, bool* hits) const {
  if (segment.all_checked() && test_keys(segment.data(), keys, hits)) return;
  const unsigned k = spots_per_key();
  each_slice(keys, [&](size_t at, std::span<const u64> spots) {
    if (k == 1) return look_up_spots(segment, spots, hits + at);
    std::array<bool, kBatchKeys> found;
    look_up_spots(segment, spots, found.data());
    for (size_t i = 0; i < spots.size(); i += k)
      hits[at++] = std::memchr(&found[i], 0, k) == nullptr;
  });
}

void test_spots(const Segment& segment, std::span<const u64> spots, bool* hits) {
  look_up_spots(segment, spots, hits);
  segment.require_intact();
}

}  // namespace bitsieve
