#include "kinds/ranges/ranges_finder.h"

#include "kinds/ranges/flat.h"
#include "kinds/ranges/ranges_kernels.h"

namespace bitsieve {
namespace {

// `locate(values, pages)` finds the page of each.
template <class Locate>
void find_packed(const Segment& segment, const HashedKeys& keys, bool* hits, Locate locate) {
  const auto test = ranges_kernels().test;
  for (size_t at = 0; at < keys.size; at += kSearchGroup) {
    std::array<u128, kSearchGroup> room;
    std::array<u32, kSearchGroup> pages;
    const std::span values(room.data(), std::min(kSearchGroup, keys.size - at));
    for (size_t i = 0; i < values.size(); ++i) values[i] = keys.value(at + i);
    locate(values, pages.data());
    if (!segment.all_checked())
      std::for_each_n(pages.begin(), values.size(), [&](u32 page) { segment.require(page); });
    const size_t answered = test(segment.data(), pages.data(), values, hits + at);
    if (answered != values.size()) segment.damaged(pages[answered], "has a malformed block");
  }
}

}  // namespace

// It pays once there have been more lookups than there are pages. The thread that passes that
// count makes it, and no other waits.
const PageGuide* RangesFinder::guide(const Segment& segment, size_t lookups) const {
  if (const PageGuide* made = guide_.load(std::memory_order_acquire)) return made;
  const u64 enough = segment.pages() + kSearchGroup;
  const u64 before = lookups_.fetch_add(lookups);
  if (before < enough && before + lookups >= enough) guide_ = new PageGuide(index_, segment);
  return guide_;
}

void RangesFinder::find(const Segment& segment, const HashedKeys& keys, bool* hits) const {
  if (!segment.all_checked()) segment.note_lookups(keys.size);
  if (is_flat(segment.entry())) return find_flat(segment, 0, segment.pages(), keys, hits);
  find_packed(segment, keys, hits,
              [&, guide = guide(segment, keys.size)](std::span<const u128> values, u32* pages) {
                guide != nullptr ? guide->find(segment, values, pages)
                                 : index_.descend(segment, values, pages);
              });
}

void RangesFinder::find_within(const Segment& segment, u64 first, u64 count, const HashedKeys& keys,
                               bool* hits) const {
  if (is_flat(segment.entry())) return find_flat(segment, first, count, keys, hits);
  find_packed(segment, keys, hits, [&](std::span<const u128> values, u32* pages) {
    index_.search(segment, first, count, values, pages);
  });
}

}  // namespace bitsieve
