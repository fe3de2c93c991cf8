#pragma once

#include <atomic>
#include <functional>

#include "kinds/kind.h"
#include "os/buffer.h"
#include "store/segment_pages.h"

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

// A mapped segment that checks each page before an answer first depends on it.
class Segment final : public SegmentPages {
 public:
  // `may_map_whole` is asked once lookups are many: does the file fit in memory?
  Segment(const HeaderPage& head, unsigned index, const SegmentEntry& entry,
          std::function<bool()> may_map_whole);

  u64 pages() const { return page_count_; }
  const Layout& layout() const { return *layout_; }
  const Mapping& mapping() const { return mapping_; }
  // Unchecked.
  u8* data() const { return pages_.data; }

  // Checks the page unless that has been done.
  void require(u64 number) const {
    if (!checked_.contains(number)) check(number);
  }
  bool is_checked(u64 number) const { return checked_.contains(number); }
  bool all_checked() const { return unchecked_.load(std::memory_order_acquire) == 0; }

  // At most kBatchKeys at a time.
  void test(const Digests& keys, bool* hits) const {
    look_up(keys, hits);
    require_intact();
  }
  void test_spots(std::span<const u64> spots, bool* hits) const {
    look_up_spots(spots, hits);
    require_intact();
  }

  // Passes on each page of the range that is not empty, checked. Unless `keep`, the range is then
  // unmapped, so that a scan of any size takes constant memory.
  using TakePage = std::function<void(u64 number, const u8* page)>;
  void scan(u64 first, u64 count, const TakePage& take, bool keep = false) const;
  // Unmaps the range's pages and their part of the table.
  void release(u64 first, u64 count) const;
  // Passes on every entry of the table, in constant memory.
  void each_entry(const std::function<void(u64 number, PageEntry entry)>& take) const;

  // The mapping has this advice until as many scans have ended. Use Scan.
  void begin_scan(Advice advice) const;
  void end_scan() const;

 private:
  void check(u64 number) const;
  void note_lookups(u64 count) const;
  void advise(Advice advice) const;
  void look_up_spots(std::span<const u64> spots, bool* hits) const;
  void look_up(const Digests& keys, bool* hits) const;

  u64 page_count_;
  Mapping mapping_;
  std::unique_ptr<Layout> layout_;
  PageSet checked_;
  std::function<bool()> may_map_whole_;
  mutable std::atomic<u64> unchecked_;
  mutable std::atomic<i64> lookups_left_;  // Until they count as many.
  mutable std::atomic<bool> scattered_ = true;
  mutable std::atomic<unsigned> scans_ = 0;
  mutable std::atomic<Advice> for_lookups_ = Advice::scattered;
};

}  // namespace bitsieve
