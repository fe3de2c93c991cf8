#pragma once

#include <atomic>
#include <functional>

#include "os/bit_set.h"
#include "store/segment_pages.h"

namespace bitsieve {

// A disk reads about this many pages in order in the time of one at random.
inline constexpr u64 kPagesPerSeek = 64;

// A mapped segment that checks each page before an answer first depends on it.
class Segment final : public SegmentPages {
 public:
  // `may_map_whole` is asked once lookups are many: does the file fit in memory? A side has no
  // finder.
  Segment(const HeaderPage& head, const KindTraits& kind, unsigned index, const SegmentEntry& entry,
          std::unique_ptr<Finder> finder, std::function<bool()> may_map_whole);

  u64 pages() const { return page_count_; }
  const Finder& finder() const { return *finder_; }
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
  void test(const HashedKeys& keys, bool* hits) const {
    finder_->find(*this, keys, hits);
    require_intact();
  }
  // For a Finder, until all pages are checked. Once lookups are many, the mapping reads ahead.
  void note_lookups(u64 count) const;
  bool reads_single_pages() const { return scattered_; }

  // Passes on each page of the range that is not empty, checked. Unless `keep`, the range is then
  // unmapped, so that a scan of any size takes constant memory.
  using TakePage = std::function<void(u64 number, const u8* page)>;
  void scan(u64 first, u64 count, const TakePage& take, bool keep = false) const;
  // Unmaps the range's pages and their part of the table.
  void release(u64 first, u64 count) const;
  void release_all() const { mapping_.release(0, mapping_.size()); }
  // Passes on every entry of the table, in constant memory.
  void each_entry(const std::function<void(u64 number, PageEntry entry)>& take) const;

  // The mapping has this advice until as many scans have ended. Use Scan.
  void begin_scan(Advice advice) const;
  void end_scan() const;

 private:
  void check(u64 number) const;
  void advise(Advice advice) const;

  u64 page_count_;
  Mapping mapping_;
  std::unique_ptr<Finder> finder_;
  BitSet checked_;
  std::function<bool()> may_map_whole_;
  mutable std::atomic<u64> unchecked_;
  mutable std::atomic<i64> lookups_left_;  // Until they count as many.
  mutable std::atomic<bool> scattered_ = true;
  mutable std::atomic<unsigned> scans_ = 0;
  mutable std::atomic<Advice> for_lookups_ = Advice::scattered;
};

}  // namespace bitsieve
