#include "store/segment.h"

#include <algorithm>

namespace bitsieve {

Segment::Segment(const HeaderPage& head, const KindTraits& kind, unsigned index,
                 const SegmentEntry& entry, std::unique_ptr<Finder> finder,
                 std::function<bool()> may_map_whole)
    : SegmentPages(head, kind, index, entry),
      page_count_(entry.pages()),
      mapping_(head.file(), entry.offset, entry.bytes(), head.writable()),
      finder_(std::move(finder)),
      checked_(page_count_),
      may_map_whole_(std::move(may_map_whole)),
      unchecked_(page_count_),
      lookups_left_(static_cast<i64>(page_count_ / kPagesPerSeek + 16)) {
  attach(mapping_.data(), {mapping_.data() + offset_of(0)});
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
