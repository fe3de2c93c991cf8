// The inner loops of the `ranges` kind, compiled once for each instruction set. PageReader is their
// definition.
#pragma once

#include "kinds/ranges/block.h"
#include "simd/kernels.h"

namespace bitsieve {

struct RangesKernels {
  // Looks for each of at most 64 values in its own page, which another page follows. Returns how
  // many it has answered, which is all unless the page of the next one is impossible. Unless `sets`
  // is null, it gets the set of each hit.
  size_t (*test)(const u8* pages, const u32* numbers, std::span<const u128> values, bool* hits,
                 u64* sets);
  // Writes the members of a possible block of values with narrow low bits, less its first and plus
  // `bias`. `places` needs room for kPageBits + 64, and `members` for eight more than it gets.
  // Another page follows this one. False if the block is malformed.
  bool (*decode)(const u8* page, const Block& block, i64 bias, u32* places, i64* members);
  // Of two ascending lists, with `bias` added to the first.
  u64 (*count_common)(std::span<const i64> a, i64 bias, std::span<const i64> b);
};

const RangesKernels& ranges_kernels(const Kernels& target = kernels());

}  // namespace bitsieve
