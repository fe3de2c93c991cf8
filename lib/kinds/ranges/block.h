// A page of a `ranges` file is a list of blocks. Each holds a stretch of the set in one of three
// forms, two of which are Elias-Fano codes: the low bits of each number as they are, and its high
// bits, which name its *bucket*, in unary.
#pragma once

#include <algorithm>

#include "base/numbers.h"

namespace bitsieve {

enum class BlockForm : u8 {
  values,  // The numbers are the members.
  edges,   // They are where runs start, and where the gaps after them do.
  bits,    // A bit for each value.
};

// A rank is stored for every so many buckets, so that a search need not start at the first.
inline constexpr u32 kSampledBuckets = 128;
// So that a load of eight bytes stays within the page.
inline constexpr u32 kPageRoom = kPageBytes - 8;
// The most that one such load can give.
inline constexpr u32 kNarrowBits = 56;
inline constexpr u32 kDirectoryAt = 8;

// As in the page's directory.
struct [[gnu::packed]] Block {
  u128 first = 0;  // Its numbers count from this member.
  u16 start = 0;   // Of its data in the page.
  u16 numbers = 0;
  u16 buckets = 0;  // Or bits.
  u8 low_bits = 0;
  BlockForm form : 2 = BlockForm::values;
  u8 set_bits : 6 = 0;  // In a labelled file, for the set of each member or run.

  u32 highs_at() const {
    return start +
           (form == BlockForm::bits ? 0 : 2 * ((buckets + kSampledBuckets - 1) / kSampledBuckets));
  }
  u32 lows_at() const { return highs_at() + (numbers + buckets + 7) / 8; }
  u32 sets_at() const { return lows_at() + (numbers * low_bits + 7) / 8; }
  u32 sets() const { return form == BlockForm::edges ? (numbers + 1) / 2 : numbers; }
  u32 end() const { return sets_at() + (sets() * set_bits + 7) / 8; }
  // Whether it can be read without leaving the page.
  bool is_possible() const {
    return (end() <= kPageRoom) & (buckets != 0) & (low_bits < 128) & (form <= BlockForm::bits) &
           (set_bits <= kNarrowBits);
  }
};

inline constexpr u32 kMostBlocks = (kPageRoom - kDirectoryAt) / sizeof(Block);

// 0 if the page is impossible.
inline u32 blocks_in(const u8* page) {
  const u64 count = load<u64>(page);
  return count <= kMostBlocks ? count : 0;
}

inline Block block_at(const u8* page, u32 index) {
  return load<Block>(page + kDirectoryAt + index * sizeof(Block));
}

// At least kNarrowBits of the bits from this one on.
inline u64 bits_from(const u8* bytes, u32 bit) {
  return load<u64>(bytes + bit / 8) >> bit % 8;
}

constexpr u128 low_mask(u32 bits) {
  return (u128{1} << bits) - 1;
}

inline u128 low_at(const u8* lows, u32 index, u32 width) {
  u128 low = bits_from(lows, index * width);
  for (u32 got = kNarrowBits; got < width; got += kNarrowBits)
    low = (low & low_mask(got)) | u128{bits_from(lows, index * width + got)} << got;
  return low & low_mask(width);
}

}  // namespace bitsieve
