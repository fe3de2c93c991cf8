#pragma once

#include <atomic>
#include <functional>

#include "format/page_entry.h"
#include "kinds/kind.h"
#include "os/buffer.h"
#include "store/header_page.h"

namespace bitsieve {

// One bit for each page, safe from any number of threads. It costs no memory until it is used.
class PageSet {
 public:
  explicit PageSet(u64 pages) : bits_(ceil_div(pages, 64) * 8) {}

  bool contains(u64 page) const {
    return (word(page).load(std::memory_order_acquire) >> page % 64 & 1) != 0;
  }
  // False if it was there already.
  bool insert(u64 page) const {
    const u64 bit = u64{1} << page % 64;
    return (word(page).fetch_or(bit) & bit) == 0;
  }

 private:
  std::atomic_ref<u64> word(u64 page) const {
    return std::atomic_ref(bits_.data<u64>()[page / 64]);
  }

  Buffer bits_;
};

// A disk reads about this many pages in order in the time of one at random.
inline constexpr u64 kPagesPerSeek = 64;

enum class PageState {
  sealed,   // It matches its checksum.
  changed,  // A writer has touched it since, and nothing about it looks wrong.
};

// A mapped segment that checks each page before an answer first depends on it.
class Segment {
 public:
  // `may_map_whole` is asked once lookups are many: does the file fit in memory?
  Segment(const HeaderPage& head, unsigned index, const SegmentEntry& entry,
          std::function<bool()> may_map_whole);

  unsigned index() const { return index_; }
  Kind kind() const { return head_.header().design.kind; }
  const SegmentEntry& entry() const { return entry_; }
  u64 pages() const { return pages_; }
  u64 keys() const { return head_.word(key_count_word(index_)); }
  const Layout& layout() const { return *layout_; }
  const Mapping& mapping() const { return mapping_; }
  // Unchecked.
  u8* data() const { return data_; }
  u8* page(u64 number) const { return data_ + number * kPageBytes; }
  // Within the mapping.
  u64 offset_of(u64 number) const { return page(number) - mapping_.data(); }

  // Throws if the entry itself is damaged.
  PageEntry page_entry(u64 number) const;
  std::atomic_ref<u64> stored_entry(u64 number) const {
    return std::atomic_ref(reinterpret_cast<u64*>(mapping_.data())[number]);
  }
  // Such a page is never read: it may be a hole, and reading a hole can take memory or disk.
  bool is_empty(u64 number) const {
    return stored_entry(number).load() == PageEntry::empty(number).stored();
  }

  // Checks the page afresh, and throws if it is damaged.
  PageState examine(u64 number) const;
  // Checks it unless that has been done.
  void require(u64 number) const {
    if (!checked_.contains(number)) check(number);
  }
  bool is_checked(u64 number) const { return checked_.contains(number); }
  bool all_checked() const { return unchecked_.load(std::memory_order_acquire) == 0; }

  // At most kBatchKeys at a time.
  void test(const Digests& keys, bool* hits) const;
  void test_spots(std::span<const u64> spots, bool* hits) const;

  // Passes on each page of the range that is not empty, checked. Unless `keep`, the range is then
  // unmapped, so that a scan of any size takes constant memory.
  using TakePage = std::function<void(u64 number, const u8* page)>;
  void scan(u64 first, u64 count, const TakePage& take, bool keep = false) const;
  // Unmaps the range's pages and their part of the table.
  void release(u64 first, u64 count) const;
  void advise(Advice advice) const;

  [[noreturn]] void damaged(u64 number, std::string_view what) const;

 private:
  void check(u64 number) const;
  void note_lookups(u64 count) const;

  const HeaderPage& head_;
  unsigned index_;
  SegmentEntry entry_;
  u64 pages_;
  Mapping mapping_;
  u8* data_;
  std::unique_ptr<Layout> layout_;
  PageSet checked_;
  std::function<bool()> may_map_whole_;
  mutable std::atomic<u64> unchecked_;
  mutable std::atomic<i64> lookups_left_;  // Until they count as many.
  mutable std::atomic<bool> scattered_ = true;
};

// For a pass in order that must see every byte, but need not read what the disk does not hold.
class HoleFinder {
 public:
  HoleFinder(const HeaderPage& head, const Segment& segment)
      : file_(head.file()), segment_(segment) {}

  bool is_empty_hole(u64 number) {
    if (!segment_.is_empty(number)) return false;
    const u64 offset = segment_.entry().offset + segment_.offset_of(number);
    if (next_data_ < offset) next_data_ = file_.next_data(offset);
    return next_data_ >= offset + kPageBytes;
  }

 private:
  const File& file_;
  const Segment& segment_;
  u64 next_data_ = 0;
};

}  // namespace bitsieve
