#include "ops/members.h"

#include <algorithm>
#include <array>

namespace bitsieve {

void scan_absolute(const Store& store, u64 first, u64 count, bool keep,
                   const Segment::TakePage& take) {
  const u64 end = first + count;
  // Segments cover the range without a gap, but are listed in the order that it grew.
  while (first < end) {
    const Segment* lowest = nullptr;
    for (const Segment* segment : store.segments()) {
      const u64 start = segment->entry().first_page;
      if (start >= end || start + segment->pages() <= first) continue;
      if (lowest == nullptr || start < lowest->entry().first_page) lowest = segment;
    }
    if (lowest == nullptr) break;
    const u64 start = lowest->entry().first_page;
    const u64 from = std::max(first, start);
    first = std::min(end, start + lowest->pages());
    lowest->scan(
        from - start, first - from, [&](u64 number, const u8* page) { take(start + number, page); },
        keep);
  }
}

std::optional<std::pair<u64, u64>> MemberPages::pages() const {
  const std::optional<Interval> span = store_.span();
  if (!span) return std::nullopt;
  return std::pair(static_cast<u64>(span->first / kPageBits),
                   static_cast<u64>(span->last / kPageBits) + 1);
}

void MemberPages::scan(u64 first, u64 count, bool keep, const Segment::TakePage& take) const {
  if (store_.kind() == Kind::bitmap) return scan_absolute(store_, first, count, keep, take);
  // Two pages of a tally make one of bits.
  alignas(kLineBytes) std::array<u8, kPageBytes> bits;
  std::optional<u64> pending;
  scan_absolute(store_, 2 * first, 2 * count, keep, [&](u64 number, const u8* page) {
    if (pending != number / 2) {
      if (pending) take(*pending, bits.data());
      bits.fill(0);
      pending = number / 2;
    }
    cells_to_bits(Kind::tally, page, counts_, bits.data() + number % 2 * kPageBytes / 2);
  });
  if (pending) take(*pending, bits.data());
}

u64 MemberPages::most_members(u64 page) const {
  const u64 bits = cell_bits(store_.kind());
  u64 most = 0;
  for (const Segment* segment : store_.segments()) {
    for (u64 i = 0; i < bits; ++i) {
      const u64 number = page * bits + i - segment->entry().first_page;
      if (number >= segment->pages()) continue;
      const PageEntry entry = segment->page_entry(number);
      most += entry.is_open() ? kPageBits : entry.sum();
    }
  }
  return most;
}

void MemberPages::release_all() const {
  for (const Segment* segment : store_.segments())
    segment->mapping().release(0, segment->mapping().size());
}

}  // namespace bitsieve
