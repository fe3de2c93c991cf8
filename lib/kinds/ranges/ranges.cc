#include "kinds/ranges/ranges.h"

#include "kinds/ranges/page_reader.h"
#include "kinds/ranges/ranges_finder.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

u128 last_member(const SegmentPages& pages, u64 number) {
  u128 last = 0;
  PageReader(pages, number).each([&](const Interval& interval) { last = interval.last; });
  return last;
}

void verify_flat(const SegmentPages& pages, u64 number) {
  std::optional<u128> last =
      number != 0 ? std::optional(last_member(pages, number - 1)) : std::nullopt;
  PageReader(pages, number).each([&](const Interval& interval) {
    if (last && (interval.first <= *last || interval.first - 1 == *last))
      pages.damaged(number, "has intervals out of order");
    last = interval.last;
  });
}

}  // namespace

bool RangesKind::accepts(const KeyScheme&, std::span<const SegmentEntry> before,
                         const SegmentEntry& entry) const {
  return before.empty() &&
         (is_flat(entry) ||
          (entry.k == 2 && entry.limit != 0 &&
           entry.cells == index_levels(entry.limit).back().end_page() * kIntervalsPerPage));
}

std::unique_ptr<Finder> RangesKind::open(const KeyScheme&, const SegmentEntry& entry) const {
  return std::make_unique<RangesFinder>(entry);
}

void RangesKind::verify(const Store& store, const SegmentPages& pages, u64 number) const {
  const SegmentEntry& entry = pages.entry();
  if (is_flat(entry)) return verify_flat(pages, number);
  // Their own pages are checked in their turn.
  const auto listed = [&](const IndexLevel& level, u64 index) {
    u128 first = 0;
    store.file().read_exactly(
        entry.offset + pages.offset_of(level.first_page) + index * sizeof first, &first,
        sizeof first);
    return first;
  };
  u64 below = 0;  // The first page that the level lists.
  for (const IndexLevel& level : index_levels(entry.limit)) {
    const u64 index = number - std::exchange(below, level.first_page);
    if (index >= level.entries) continue;
    const bool has_members = number < entry.limit;
    const u128 first = has_members ? first_member(pages, number) : load<u128>(pages.page(number));
    const u128 last = has_members ? last_member(pages, number) : first;
    if (listed(level, index) != first ||
        (index + 1 < level.entries && listed(level, index + 1) <= last))
      pages.damaged(number, "does not agree with the index");
  }
}

const KindOps& ranges_kind() {
  static constexpr RangesKind kRanges;
  return kRanges;
}

}  // namespace bitsieve
