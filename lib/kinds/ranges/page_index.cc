#include "kinds/ranges/page_index.h"

namespace bitsieve {

IndexLevels index_levels(u64 member_pages) {
  IndexLevels levels{{member_pages, member_pages}};
  while (levels.back().entries > kIndexFan)
    levels.push_back({levels.back().end_page(), ceil_div(levels.back().entries, kIndexFan)});
  return levels;
}

void PageIndex::narrow(const Segment& segment, const IndexLevel& level, u64 count,
                       std::span<const u128> values, u32* found) {
  const u8* const entries = segment.page(level.first_page);
  const u64 last = level.entries - 1;
  while (count > 1) {
    const u64 half = count / 2;
    count -= half;
    for (size_t i = 0; i < values.size(); ++i) {
      const u64 probe = std::min(found[i] + half, last);
      found[i] += (probe - found[i]) &
                  -static_cast<u64>(load<u128>(entries + probe * sizeof(u128)) <= values[i]);
    }
  }
}

void PageIndex::descend(const Segment& segment, std::span<const u128> values, u32* pages) const {
  std::fill_n(pages, values.size(), 0);
  for (size_t height = levels_.size(); height-- != 0;) {
    const IndexLevel& level = levels_[height];
    for (u32& page : std::span(pages, values.size())) {
      segment.require(level.first_page + page);
      page *= kIndexFan;
    }
    narrow(segment, level, std::min(kIndexFan, level.entries), values, pages);
  }
}

void PageIndex::search(const Segment& segment, u64 first, u64 count, std::span<const u128> values,
                       u32* pages) const {
  for (u64 page = first; page < first + count; page = round_up(page + 1, kIndexFan))
    first_of(segment, page);
  std::fill_n(pages, values.size(), first);
  narrow(segment, levels_.front(), count, values, pages);
}

u128 PageIndex::first_of(const Segment& segment, u64 page) const {
  const u64 number = levels_.front().first_page + page / kIndexFan;
  segment.require(number);
  return load<u128>(segment.page(number) + page % kIndexFan * sizeof(u128));
}

PageGuide::PageGuide(const PageIndex& index, const Segment& segment)
    : level_(index.levels_.front()), least_(index.first_of(segment, 0)) {
  const u64 last = level_.entries - 1;
  for (u64 page = 0; page <= last; page += kIndexFan) index.first_of(segment, page);
  const u128 span = index.first_of(segment, last) - least_;
  while (span >> shift_ >= 4 * level_.entries) ++shift_;
  pages_.resize(static_cast<size_t>(span >> shift_) + 2, last);
  for (u64 slot = 0, page = 0; slot + 1 < pages_.size(); pages_[slot++] = page) {
    while (page < last && index.first_of(segment, page + 1) - least_ <= u128{slot} << shift_)
      ++page;
  }
}

void PageGuide::find(const Segment& segment, std::span<const u128> values, u32* pages) const {
  u32 most = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const auto slot =
        static_cast<size_t>(std::min<u128>((values[i] - least_) >> shift_, pages_.size() - 2));
    pages[i] = pages_[slot];
    most = std::max(most, pages_[slot + 1] - pages[i]);
  }
  PageIndex::narrow(segment, level_, u64{most} + 1, values, pages);
}

}  // namespace bitsieve
