#pragma once

#include <array>
#include <functional>
#include <vector>

#include "kinds/ranges/block.h"

namespace bitsieve {

// Cuts intervals into blocks, each in its smallest form, and fills pages with them. A block ends
// where the set changes its density enough to pay for another.
class PagePacker {
 public:
  using TakePage = std::function<void(const u8* page)>;
  explicit PagePacker(TakePage take) : take_(std::move(take)) {}

  // In order, without overlap. `set` is that of a labelled file.
  void append(const Interval& interval, u64 set = 0);
  // Ends the page.
  void flush();

 private:
  struct Plan {
    Block block;
    u64 bytes = 0;  // With its place in the directory.
  };

  // For the pending intervals from one up to another.
  Plan plan(size_t from, size_t to) const;
  // Where the open block should end among the intervals up to `end`, or 0.
  size_t best_cut(size_t end) const;
  void advance(size_t end);
  void close_block(size_t count);
  void close_page();

  TakePage take_;
  std::vector<Interval> pending_;
  std::vector<u64> members_before_;  // For each of those; a long one counts as too long for a page.
  std::vector<u64> sets_;
  std::vector<u8> set_bits_;  // What any set so far needs.
  size_t accepted_ = 0;       // So many of them are in the open block.
  std::vector<Block> blocks_;
  std::array<u8, kPageBytes> data_{};  // Of the closed blocks.
  u32 data_bytes_ = 0;
};

}  // namespace bitsieve
