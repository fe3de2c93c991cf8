#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>

#include "kinds/ranges/block.h"
#include "store/segment_pages.h"

namespace bitsieve {

// Those that hold members. An index may follow them.
u64 member_pages(const SegmentEntry& entry);
// Of a page that has been checked, in either encoding.
u128 first_member(const SegmentPages& pages, u64 number);

// Decodes a page in either encoding, some intervals at a time. They may touch. It throws if they
// are out of order, or if a lookup would not find them.
class PageReader {
 public:
  // `bytes` are those of the page, or a copy of them, and have been checked.
  PageReader(const SegmentPages& pages, u64 number, const u8* bytes);
  // Checks the page.
  PageReader(const SegmentPages& pages, u64 number)
      : PageReader(pages, number, (pages.examine(number), pages.page(number))) {}

  // Returns how many it has written; 0 at the end. There is room for at least 32.
  size_t read(std::span<Interval> room);

  template <class Take>
  void each(Take take) {
    std::array<Interval, 128> some;
    while (const size_t count = read(some)) std::for_each_n(some.begin(), count, std::ref(take));
  }

 private:
  void begin_block();
  u128 next_number();
  size_t read_block(std::span<Interval> room);
  void require(bool holds) const {
    if (!holds) [[unlikely]]
      pages_.damaged(number_, "has members that are malformed or out of order");
  }

  const SegmentPages& pages_;
  u64 number_;
  const u8* bytes_;
  u32 parts_;  // Blocks, or flat intervals.
  u32 part_ = 0;
  Block block_;
  u32 taken_ = 0;  // Numbers, or bits, of the block.
  u32 bit_ = 0;    // The next of its high bits.
  u32 sampled_ = 0;
  std::optional<u128> last_;
};

}  // namespace bitsieve
