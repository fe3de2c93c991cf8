#include "store/segment_pages.h"

#include "store/census.h"

namespace bitsieve {

SegmentPages::SegmentPages(const HeaderPage& head, const KindTraits& kind, unsigned index,
                           const SegmentEntry& entry)
    : head_(head),
      kind_(kind),
      index_(index),
      entry_(entry),
      table_bytes_(entry.table_bytes()),
      row_end_(row_end(index, entry)) {}

void SegmentPages::damaged(u64 number, std::string_view what) const {
  require_intact();
  head_.damaged("page {} of segment {} (at byte {}) {}", number, index_,
                entry_.offset + offset_of(number), what);
}

PageEntry SegmentPages::page_entry(u64 number) const {
  const PageEntry entry(stored_entry(number).load());
  if (!entry.intact()) damaged(number, "has a bad entry in the page table");
  return entry;
}

PageState SegmentPages::examine(u64 number) const {
  for (;;) {
    const u64 epoch = head_.word(Word::epoch);
    const PageEntry entry = page_entry(number);
    const bool matches = !entry.is_open() && entry.matches(number, page(number));
    require_intact();
    if (matches) return PageState::sealed;
    if (epoch % 2 != 0 && kind_.facts.in_place) {
      const u64 sum = take_census(entry_.cell_bits, page(number)).sum;
      // After a power cut, a page may be on disk without its mark. Only adds can do that, and a
      // live writer has already found all such pages.
      if (entry.is_open()
              ? kind_.facts.removes || sum >= entry.sum()
              : sum > entry.sum() && !head_.marks_are_complete() && head_.live_writers() == 0) {
        return PageState::changed;
      }
    }
    // A writer may have come, gone or synced while the page was read.
    std::atomic_thread_fence(std::memory_order_acquire);
    if (page_entry(number) == entry && head_.word(Word::epoch) == epoch)
      damaged(number, "fails its checksum");
  }
}

PageWindow::PageWindow(const HeaderPage& head, const KindTraits& kind, unsigned index,
                       const SegmentEntry& entry, u64 first, u64 count, Advice advice)
    : SegmentPages(head, kind, index, entry),
      table_mapping_(head.file(), entry.offset + 8 * first, 8 * count, false),
      page_mapping_(head.file(), entry.offset + offset_of(first), count * kPageBytes, false) {
  attach(table_mapping_.data(), {page_mapping_.data(), first});
  table_mapping_.advise(Advice::scattered);
  table_mapping_.will_read(0, 8 * count);
  page_mapping_.advise(advice);
}

}  // namespace bitsieve
