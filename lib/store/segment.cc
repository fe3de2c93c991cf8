#include "store/segment.h"

#include <algorithm>
#include <array>

#include "kinds/cells.h"
#include "kinds/ranges.h"

namespace bitsieve {

Segment::Segment(const HeaderPage& head, unsigned index, const SegmentEntry& entry,
                 std::function<bool()> may_map_whole)
    : head_(head),
      index_(index),
      entry_(entry),
      pages_(entry.pages(kind())),
      mapping_(head.file(), entry.offset, entry.bytes(kind()), head.writable()),
      data_(mapping_.data() + entry.table_bytes(kind())),
      checked_(pages_),
      may_map_whole_(std::move(may_map_whole)),
      unchecked_(pages_),
      lookups_left_(static_cast<i64>(pages_ / kPagesPerSeek + 16)) {
  if (const auto make = traits(kind()).layout) layout_ = make(head.header().design, entry);
  mapping_.advise(Advice::scattered);
}

void Segment::damaged(u64 number, std::string_view what) const {
  head_.damaged("page ", number, " of segment ", index_, " (at byte ",
                entry_.offset + offset_of(number), ") ", what);
}

PageEntry Segment::page_entry(u64 number) const {
  const PageEntry entry(stored_entry(number).load());
  if (!entry.intact()) damaged(number, "has a bad entry in the page table");
  return entry;
}

PageState Segment::examine(u64 number) const {
  for (;;) {
    const u64 epoch = head_.word(Word::epoch);
    const PageEntry entry = page_entry(number);
    if (!entry.is_open() && entry.matches(number, page(number))) return PageState::sealed;
    if (epoch % 2 != 0) {
      const u64 sum = take_census(kind(), page(number)).sum;
      // After a power cut, a page may be on disk without its mark. Only adds can do that, and a
      // live writer has already found all such pages.
      if (entry.is_open() ? traits(kind()).removes || sum >= entry.sum()
                          : sum > entry.sum() && head_.live_writers() == 0) {
        return PageState::changed;
      }
    }
    // A writer may have come or gone while the page was read.
    std::atomic_thread_fence(std::memory_order_acquire);
    if (page_entry(number) == entry && head_.word(Word::epoch) == epoch)
      damaged(number, "fails its checksum");
  }
}

void Segment::check(u64 number) const {
  examine(number);
  if (checked_.insert(number)) --unchecked_;
}

void Segment::advise(Advice advice) const {
  mapping_.advise(advice);
  scattered_ = advice == Advice::scattered;
}

void Segment::note_lookups(u64 count) const {
  if (lookups_left_.load(std::memory_order_relaxed) <= 0) return;
  const i64 before = lookups_left_.fetch_sub(static_cast<i64>(count));
  if (before > 0 && before <= static_cast<i64>(count) && scattered_ && may_map_whole_())
    advise(Advice::huge);
}

void Segment::test_spots(std::span<const u64> spots, bool* hits) const {
  if (all_checked()) return layout_->test(data_, spots, hits);
  note_lookups(spots.size());
  const u64 last = layout_->last_spot();
  const u64 factor = layout_->page_factor();
  std::array<u16, kBatchKeys> waiting;
  size_t count = 0;
  for (size_t i = 0; i < spots.size(); ++i) {
    waiting[count] = i;
    count += (spots[i] <= last) & !checked_.contains(scale(std::min(spots[i], last), factor));
  }
  if (count == 0) return layout_->test(data_, spots, hits);

  std::array<bool, kBatchKeys> empty;
  std::fill_n(empty.begin(), spots.size(), false);
  const auto page_at = [&](size_t n) { return scale(spots[waiting[n]], factor); };
  with_prefetch(
      count, kLinesAhead, [&](size_t n) { prefetch(mapping_.data() + 8 * page_at(n)); },
      [&](size_t n) { empty[waiting[n]] = is_empty(page_at(n)); });
  // Asked for together, the pages of a cold file arrive many times faster than fault by fault.
  for (size_t n = 0; count > 1 && scattered_ && n < count; ++n) {
    const bool repeated = n != 0 && page_at(n) == page_at(n - 1);
    if (!empty[waiting[n]] && !repeated) mapping_.will_read(offset_of(page_at(n)), kPageBytes);
  }
  for (size_t n = 0; n < count; ++n) {
    if (!empty[waiting[n]]) require(page_at(n));
  }
  std::array<u64, kBatchKeys> kept;
  count = 0;
  for (size_t i = 0; i < spots.size(); ++i) {
    kept[count] = spots[i];
    count += empty[i] ? 0 : 1;
  }
  layout_->test(data_, {kept.data(), count}, hits);
  for (size_t i = spots.size(); i != count; --i) hits[i - 1] = !empty[i - 1] && hits[--count];
}

void Segment::test(const Digests& keys, bool* hits) const {
  if (!layout_) {
    if (all_checked()) return search_ranges(data_, entry_.cells, keys, hits, {});
    note_lookups(keys.size);
    return search_ranges(data_, entry_.cells, keys, hits, [this](u64 number) { require(number); });
  }
  if (all_checked() && layout_->test_keys(data_, keys, hits)) return;
  const unsigned k = layout_->spots_per_key();
  layout_->each_slice(keys, [&](size_t at, std::span<const u64> spots) {
    if (k == 1) return test_spots(spots, hits + at);
    std::array<bool, kBatchKeys> found;
    test_spots(spots, found.data());
    for (size_t i = 0; i < spots.size(); i += k)
      hits[at++] = std::memchr(&found[i], 0, k) == nullptr;
  });
}

void Segment::scan(u64 first, u64 count, const TakePage& take, bool keep) const {
  for (u64 number = first; number < first + count; ++number) {
    if (!checked_.contains(number) && is_empty(number)) continue;
    if (keep) {
      require(number);
    } else {
      examine(number);
    }
    take(number, page(number));
  }
  if (!keep) release(first, count);
}

void Segment::release(u64 first, u64 count) const {
  // A fault maps its neighbours too, as far as a huge page reaches.
  const auto around = [this](u64 from, u64 to) {
    from -= std::min(from, (entry_.offset + from) % kHugePageBytes);
    mapping_.release(from, to - from);
  };
  around(offset_of(first), offset_of(first + count));
  const u64 table_pages_done = (first + count) / kPageWords;
  if (table_pages_done != first / kPageWords) around(8 * first, table_pages_done * kPageBytes);
}

}  // namespace bitsieve
