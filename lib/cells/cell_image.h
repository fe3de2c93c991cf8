#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "cells/layout.h"
#include "spill/partitioner.h"
#include "store/segment_writer.h"

namespace bitsieve {

// A run of cells within one page, as a record for the partitioner.
struct CellRun {
  static constexpr unsigned kLengthBits = 16;

  static u64 record(u64 first, u64 count = 1) { return first << kLengthBits | (count - 1); }
  static u64 first(u64 record) { return record >> kLengthBits; }
  static u64 count(u64 record) { return static_cast<u16>(record) + u64{1}; }
};

// The cells of a bitmap, tally or classic filter while it is built. A stretch that gets many keys
// is kept in memory while the budget lasts, and takes them directly. The keys of all other
// stretches wait in the partitioner. So memory follows the smaller of the keys and the cells.
class CellImage {
 public:
  CellImage(unsigned cell_bits, u64 cells, const Budget& budget);

  // From all threads at once. Each adds one to its cells; at most kBatchKeys at a time.
  void add(unsigned thread, std::span<const u64> cells);
  void add_run(unsigned thread, u64 first, u64 last);

  // The image's page `page_shift` becomes the segment's first.
  void write(SegmentWriter& writer, u64 page_shift);

 private:
  struct Stretch {
    std::atomic<u32> home = 0;     // Its place among the resident ones, from 1.
    std::atomic<u32> waiting = 0;  // Roughly how many of its keys are in the partitioner.
  };

  // Threads take turns at a stripe of the resident cells, which is far cheaper than an atomic
  // operation for each key.
  static constexpr size_t kImageStripes = 8;
  struct alignas(kLineBytes) Lane {
    std::array<std::array<u64, 2 * kBatchKeys>, kImageStripes> cells;
    std::array<size_t, kImageStripes> sizes{};
  };

  void flush(Lane& lane, size_t at_least);
  template <unsigned kBits>
  void add_cells(unsigned thread, std::span<const u64> cells);
  void promote(Stretch& stretch);

  unsigned cell_bits_;
  const Budget& budget_;
  std::unique_ptr<Layout> plain_;
  Buffer stretches_;
  std::mutex mutex_;
  Buffer resident_;
  u32 residents_ = 0;
  Partitioner waiting_;
  Buffer lanes_;
  std::array<std::mutex, kImageStripes> stripes_;
};

}  // namespace bitsieve
