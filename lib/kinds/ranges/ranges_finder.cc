#include "kinds/ranges/ranges_finder.h"

#include <numeric>

#include "kinds/ranges/flat.h"
#include "kinds/ranges/ranges_kernels.h"

namespace bitsieve {
namespace {

// `locate(values, pages)` finds the page of each. `occupancy` may be null.
template <class Locate>
void find_packed(const Segment& segment, const HashedKeys& keys, const Occupancy* occupancy,
                 bool* hits, u64* sets, Locate locate) {
  std::array<u16, kBatchKeys> left;
  size_t count = occupancy != nullptr ? 0 : keys.size;
  std::iota(left.begin(), left.begin() + count, 0);
  for (size_t i = 0; occupancy != nullptr && i < keys.size; ++i) {
    left[count] = i;
    count += occupancy->may_hold(keys.value(i)) ? 1 : 0;
  }
  std::fill_n(hits, keys.size, false);
  const auto test = ranges_kernels().test;
  for (size_t at = 0; at < count; at += kSearchGroup) {
    std::array<u128, kSearchGroup> room;
    std::array<u32, kSearchGroup> pages;
    std::array<bool, kSearchGroup> found;
    std::array<u64, kSearchGroup> found_sets;
    const std::span values(room.data(), std::min(kSearchGroup, count - at));
    for (size_t i = 0; i < values.size(); ++i) values[i] = keys.value(left[at + i]);
    locate(values, pages.data());
    if (!segment.all_checked())
      std::for_each_n(pages.begin(), values.size(), [&](u32 page) { segment.require(page); });
    const size_t answered = test(segment.data(), pages.data(), values, found.data(),
                                 sets != nullptr ? found_sets.data() : nullptr);
    if (answered != values.size()) segment.damaged(pages[answered], "has a malformed block");
    for (size_t i = 0; i < values.size(); ++i) hits[left[at + i]] = found[i];
    for (size_t i = 0; sets != nullptr && i < values.size(); ++i)
      sets[left[at + i]] = found_sets[i];
  }
}

}  // namespace

void RangesFinder::find(const Segment& segment, const HashedKeys& keys, bool* hits,
                        u64* sets) const {
  if (!segment.all_checked()) segment.note_lookups(keys.size);
  if (is_flat(segment.entry())) return find_flat(segment, 0, segment.pages(), keys, hits);
  const PageGuide* const guide =
      guide_.get(keys.size, segment.pages() + kSearchGroup, index_, segment);
  const u64 intervals = segment.keys();
  const Occupancy* const occupancy =
      keys.size >= kSearchGroup && intervals <= Occupancy::kMostIntervals
          ? occupancy_.get(keys.size, 2 * intervals + kBatchKeys, segment)
          : nullptr;
  find_packed(segment, keys, occupancy != nullptr && occupancy->pays() ? occupancy : nullptr, hits,
              sets, [&](std::span<const u128> values, u32* pages) {
                guide != nullptr ? guide->find(segment, values, pages)
                                 : index_.descend(segment, values, pages);
              });
}

void RangesFinder::find_within(const Segment& segment, u64 first, u64 count, const HashedKeys& keys,
                               bool* hits) const {
  if (is_flat(segment.entry())) return find_flat(segment, first, count, keys, hits);
  find_packed(segment, keys, nullptr, hits, nullptr, [&](std::span<const u128> values, u32* pages) {
    index_.search(segment, first, count, values, pages);
  });
}

}  // namespace bitsieve
