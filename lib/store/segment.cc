#include "store/segment.h"

#include <algorithm>
#include <array>

#include "kinds/ranges.h"

namespace bitsieve {

Segment::Segment(const HeaderPage& head, unsigned index, const SegmentEntry& entry,
                 std::function<bool()> may_map_whole)
    : SegmentPages(head, index, entry),
      page_count_(entry.pages(kind())),
      mapping_(head.file(), entry.offset, entry.bytes(kind()), head.writable()),
      checked_(page_count_),
      may_map_whole_(std::move(may_map_whole)),
      unchecked_(page_count_),
      lookups_left_(static_cast<i64>(page_count_ / kPagesPerSeek + 16)) {
  attach(mapping_.data(), {mapping_.data() + offset_of(0)});
  if (const auto make = traits(kind()).layout) layout_ = make(head.header().design, entry);
  mapping_.advise(Advice::scattered);
}

void Segment::check(u64 number) const {
  examine(number);
  if (checked_.insert(number)) --unchecked_;
}

void Segment::advise(Advice advice) const {
  mapping_.advise(advice);
  scattered_ = advice == Advice::scattered;
}

void Segment::begin_scan(Advice advice) const {
  ++scans_;
  advise(advice);
}

void Segment::end_scan() const {
  if (--scans_ == 0) advise(for_lookups_);
}

void Segment::note_lookups(u64 count) const {
  if (lookups_left_.load(std::memory_order_relaxed) <= 0) return;
  const i64 before = lookups_left_.fetch_sub(static_cast<i64>(count));
  if (before <= 0 || before > static_cast<i64>(count) || !may_map_whole_()) return;
  for_lookups_ = Advice::huge;
  if (scans_ == 0) advise(Advice::huge);
}

void Segment::look_up_spots(std::span<const u64> spots, bool* hits) const {
  if (all_checked()) return layout_->test(data(), spots, hits);
  note_lookups(spots.size());
  const u64 last = layout_->last_spot();
  const u64 factor = layout_->page_factor();
  std::array<u16, kBatchKeys> waiting;
  size_t count = 0;
  for (size_t i = 0; i < spots.size(); ++i) {
    waiting[count] = i;
    count += (spots[i] <= last) & !checked_.contains(scale(std::min(spots[i], last), factor));
  }
  if (count == 0) return layout_->test(data(), spots, hits);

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
  layout_->test(data(), {kept.data(), count}, hits);
  for (size_t i = spots.size(); i != count; --i) hits[i - 1] = !empty[i - 1] && hits[--count];
}

void Segment::look_up(const Digests& keys, bool* hits) const {
  if (!layout_) {
    if (all_checked()) return search_ranges(data(), entry().cells, keys, hits, {});
    note_lookups(keys.size);
    return search_ranges(data(), entry().cells, keys, hits,
                         [this](u64 number) { require(number); });
  }
  if (all_checked() && layout_->test_keys(data(), keys, hits)) return;
  const unsigned k = layout_->spots_per_key();
  layout_->each_slice(keys, [&](size_t at, std::span<const u64> spots) {
    if (k == 1) return look_up_spots(spots, hits + at);
    std::array<bool, kBatchKeys> found;
    look_up_spots(spots, found.data());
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

void Segment::each_entry(const std::function<void(u64, PageEntry)>& take) const {
  constexpr u64 kStep = kHugePageBytes / 8;
  for (u64 first = 0; first < pages(); first += kStep) {
    const u64 end = std::min(pages(), first + kStep);
    mapping_.will_read(8 * first, 8 * (end - first));
    for (u64 number = first; number < end; ++number) take(number, PageEntry(stored_entry(number)));
    if (end != pages() || first != 0) mapping_.release(0, 8 * end);
  }
}

void Segment::release(u64 first, u64 count) const {
  // A fault maps its neighbours too, as far as a huge page reaches.
  const auto around = [this](u64 from, u64 to) {
    from -= std::min(from, (entry().offset + from) % kHugePageBytes);
    mapping_.release(from, to - from);
  };
  around(offset_of(first), offset_of(first + count));
  const u64 table_pages_done = (first + count) / kPageWords;
  if (table_pages_done != first / kPageWords) around(8 * first, table_pages_done * kPageBytes);
}

}  // namespace bitsieve
