#include "store/sealing.h"

#include <cmath>

#include "store/segment_writer.h"

namespace bitsieve {
namespace {

// A count that is near what the cells show is the more exact of the two. One that is lower did not
// get to disk, and one that is much higher holds room that a dead writer never filled.
u64 recounted(const Store& store, const Segment& segment, const Census& cells, u64 counted) {
  if (!store.scheme().is_hashed()) return cells.occupied;
  const double found = estimate_keys(segment.entry(), cells.occupied);
  const double gap = static_cast<double>(counted) - found;
  return gap >= 0 && gap <= 4 * std::sqrt(found) ? counted : std::llround(found);
}

}  // namespace

void seal_page(const Segment& segment, u64 number) {
  const u8* const page = segment.page(number);
  const u64 sum = take_census(segment.entry().cell_bits, page).sum;
  if (!segment.kind().facts.removes && sum < segment.page_entry(number).sum())
    segment.damaged(number, "has lost bits");
  segment.stored_entry(number).store(PageEntry::sealed(number, sum, page).stored());
}

void seal_open_pages(const Store& store) {
  const bool fits = store.fits_in_memory();
  for (const Segment* segment : store.segments()) {
    // A damaged entry is left for readers to report; it must not keep the rest unsealed.
    const auto is_open = [](PageEntry entry) { return entry.is_open() && entry.intact(); };
    std::optional<Scan> scan;
    if (!fits) {
      u64 open = 0;
      segment->each_entry([&](u64, PageEntry entry) { open += is_open(entry) ? 1 : 0; });
      if (open > segment->pages() / kPagesPerSeek) scan.emplace(store);
    }
    segment->each_entry([&](u64 number, PageEntry entry) {
      if (is_open(entry)) seal_page(*segment, number);
      if (!fits && (number + 1) % kWindowPages == 0)
        segment->release(number + 1 - kWindowPages, kWindowPages);
    });
  }
}

void seal_and_recount(const Store& store, const std::function<void()>& before_sealing) {
  const Scan scan(store);
  Census total;
  for (const Segment* segment : store.segments()) {
    Census cells;
    HoleFinder holes(store, *segment);
    segment->each_entry([&](u64 number, PageEntry) {
      if (!holes.is_empty_hole(number)) {
        if (segment->examine(number) == PageState::changed) {
          before_sealing();
          seal_page(*segment, number);
        }
        cells += take_census(segment->entry().cell_bits, segment->page(number));
      }
      if ((number + 1) % kWindowPages == 0)
        segment->release(number + 1 - kWindowPages, kWindowPages);
    });
    total += cells;
    if (counts_occupied(store.scheme(), segment->entry()))
      store.set_word(Word::occupied_cells, total.occupied);
    store.update_word(key_count_word(segment->index()),
                      [&](u64 counted) { return recounted(store, *segment, cells, counted); });
  }
  store.set_word(Word::full_cells, total.full);
  store.update_word(Word::notes, [](u64 notes) { return notes & ~kNoteRecount; });
}

}  // namespace bitsieve
