#pragma once

#include <atomic>
#include <optional>

#include "format/page_entry.h"
#include "store/header_page.h"
#include "store/kind_traits.h"

namespace bitsieve {

enum class PageState {
  sealed,   // It matches its checksum.
  changed,  // A writer has touched it since, and nothing about it looks wrong.
};

// Mapped pages of a segment with their table entries, and the check of one against the other.
class SegmentPages : Pinned {
 public:
  unsigned index() const { return index_; }
  const KindTraits& kind() const { return kind_; }
  const SegmentEntry& entry() const { return entry_; }
  u64 keys() const { return head_.word(key_count_word(index_)); }
  // Unchecked.
  u8* page(u64 number) const { return pages_.at(number * kPageBytes); }
  // From the segment's start.
  u64 offset_of(u64 number) const { return table_bytes_ + number * kPageBytes; }

  // Throws if the entry itself is damaged.
  PageEntry page_entry(u64 number) const;
  std::atomic_ref<u64> stored_entry(u64 number) const {
    return std::atomic_ref(table_[number - pages_.first]);
  }
  // Such a page is never read: it may be a hole, and reading a hole can take memory or disk.
  bool is_empty(u64 number) const {
    return stored_entry(number).load() == PageEntry::empty(number).stored();
  }

  // Checks the page afresh, and throws if it is damaged.
  PageState examine(u64 number) const;
  [[noreturn]] void damaged(u64 number, std::string_view what) const;

  // False once the file has been overwritten by one whose pages mean something else. An answer from
  // pages that were checked earlier stands only if this holds after they were read.
  bool is_intact() const {
    return head_.is_intact() && head_.plain(row_end_at(index_)) == row_end_;
  }
  void require_intact() const {
    if (!is_intact()) head_.overwritten();
  }

 protected:
  SegmentPages(const HeaderPage& head, const KindTraits& kind, unsigned index,
               const SegmentEntry& entry);
  ~SegmentPages() = default;

  // `table` is the entry of the first of the pages.
  void attach(u8* table, Pages pages) {
    table_ = reinterpret_cast<u64*>(table);
    pages_ = pages;
  }

  const HeaderPage& head_;
  Pages pages_;

 private:
  const KindTraits& kind_;
  unsigned index_;
  SegmentEntry entry_;
  u64 table_bytes_;
  u64 row_end_;
  u64* table_ = nullptr;
};

// Some pages of a segment, mapped by themselves.
class PageWindow final : public SegmentPages {
 public:
  PageWindow(const HeaderPage& head, const KindTraits& kind, unsigned index,
             const SegmentEntry& entry, u64 first, u64 count, Advice advice);

 private:
  Mapping table_mapping_;
  Mapping page_mapping_;
};

// For a pass in order that must see every byte, but need not read what the disk does not hold.
class HoleFinder {
 public:
  HoleFinder(const HeaderPage& head, const SegmentPages& pages)
      : file_(head.file()), pages_(pages) {}

  bool is_empty_hole(u64 number) {
    if (!pages_.is_empty(number)) return false;
    const u64 offset = pages_.entry().offset + pages_.offset_of(number);
    if (next_data_ < offset) next_data_ = file_.next_data(offset);
    return next_data_ >= offset + kPageBytes;
  }

 private:
  const File& file_;
  const SegmentPages& pages_;
  u64 next_data_ = 0;
};

}  // namespace bitsieve
