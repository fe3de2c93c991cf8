#pragma once

#include <vector>

#include "format/page_entry.h"
#include "os/budget.h"
#include "os/buffer.h"
#include "os/new_file.h"
#include "store/census.h"

namespace bitsieve {

// Jobs that stream over pages take this many at a time.
inline constexpr u64 kWindowPages = kHugePageBytes / kPageBytes;

// Some consecutive pages of a segment, in memory. Pages that were never touched cost nothing.
class Window {
 public:
  // Makes it the zeroed pages from `first` on.
  void open(u64 first, u64 count);
  u64 first() const { return first_; }
  u64 end() const { return first_ + touched_.size(); }

  // Mark what is changed through it. Its first page has the number first() + `shift`.
  Pages pages(u64 shift = 0) const { return {buffer_.data(), first_ + shift}; }
  void mark(u64 number) { touched_[number - first_] = 1; }
  void mark_all() { std::fill(touched_.begin(), touched_.end(), 1); }
  bool is_marked(u64 number) const { return touched_[number - first_] != 0; }
  // Marks the page.
  u8* page(u64 number) {
    mark(number);
    return pages().at(number * kPageBytes);
  }

  // For a kind whose entries hold something else than a sum of cells.
  void set_sum(u64 number, u64 sum) { sums_[number - first_] = sum; }
  u64 sum(u64 number) const { return sums_[number - first_]; }
  void put(u64 number, const u8* data, u64 sum) {
    std::memcpy(page(number), data, kPageBytes);
    set_sum(number, sum);
  }
  // Works out the table entries of a range of pages, so that the writer need not.
  void seal(unsigned cell_bits, u64 from, u64 to);

 private:
  friend class SegmentWriter;

  Buffer buffer_;
  u64 first_ = 0;
  std::vector<u8> touched_;
  std::vector<u32> sums_;  // 0 unless it is set.
  std::vector<u64> entries_;
  std::vector<Census> censuses_;
};

// Writes a segment's pages and their table entries once, in order. Empty pages become holes.
class SegmentWriter {
 public:
  // The file already has its full size.
  SegmentWriter(const File& file, const SegmentEntry& entry, const Budget& budget);

  const Budget& budget() const { return budget_; }
  const SegmentEntry& entry() const { return entry_; }
  u64 pages() const { return entry_.pages(); }

  // Takes sealed pages. Any that lie between the last call's and these are empty.
  void append(const Window& window, u64 from, u64 to);
  // Seals it first.
  void append_whole(Window& window);
  void finish();
  // Has `fill` make each window of pages, on so many threads, and finishes. With one, they come in
  // order.
  void write_windows(unsigned threads, std::string_view phase,
                     const std::function<void(Window&)>& fill);

  const Census& census() const { return census_; }
  const SumHistogram& sums() const { return sums_; }

 private:
  void skip_to(u64 number);
  void put_entry(u64 stored);
  void put_pages(u64 offset, const u8* data, u64 size);
  void write(u64 offset, const u8* data, u64 size);
  void flush_pages();
  void flush_table();

  const File& file_;
  const Budget& budget_;
  SegmentEntry entry_;
  WriteBehind behind_;
  u64 next_ = 0;
  std::vector<u64> table_;
  Buffer staged_;
  u64 staged_offset_ = 0;
  u64 staged_size_ = 0;
  Census census_;
  SumHistogram sums_;
};

}  // namespace bitsieve
