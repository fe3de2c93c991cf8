#include "cells/cell_math.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "simd/kernels.h"
#include "store/census.h"

namespace bitsieve {
namespace {

// Byte by byte with fixed shifts, which compilers turn into vector code.
template <unsigned kBits, class Rule>
void combine_each(u8* __restrict into, const u8* __restrict other, size_t size, Rule rule) {
  constexpr u8 kTop = (1U << kBits) - 1;
  for (size_t i = 0; i < size; ++i) {
    u8 result = 0;
    for (unsigned shift = 0; shift < 8; shift += kBits) {
      const u8 cell =
          rule(static_cast<u8>(into[i] >> shift & kTop), static_cast<u8>(other[i] >> shift & kTop));
      result |= cell << shift;
    }
    into[i] = result;
  }
}

template <unsigned kBits>
bool combine_wide(MergeOp op, u8* into, const u8* other, size_t size) {
  constexpr u8 kTop = (1U << kBits) - 1;
  u8 below_zero = 0;
  if (op == MergeOp::unite) {
    combine_each<kBits>(into, other, size, [](u8 a, u8 b) { return std::min<u8>(a + b, +kTop); });
  } else if (op == MergeOp::intersect) {
    combine_each<kBits>(into, other, size, [](u8 a, u8 b) { return std::min(a, b); });
  } else {
    combine_each<kBits>(into, other, size, [&below_zero](u8 a, u8 b) -> u8 {
      below_zero |= b > a ? 1 : 0;
      return a == kTop ? a : (a - b) & kTop;
    });
  }
  return below_zero == 0;
}

// Packs the lowest bit of each cell into the word's low end.
template <unsigned kBits>
u64 squeeze(u64 word) {
  for (unsigned run = 1; run * kBits < 64; run *= 2) {
    const unsigned period = 2 * run * kBits;
    const u64 starts = period == 64 ? 1 : lowest_bits(period);
    word = (word | word >> (run * (kBits - 1))) & starts * ((u64{1} << 2 * run) - 1);
  }
  return word;
}

}  // namespace

bool combine_cells(unsigned cell_bits, MergeOp op, u8* into, const u8* other, size_t size) {
  if (cell_bits == 2) return combine_wide<2>(op, into, other, size);
  if (cell_bits == 4) return combine_wide<4>(op, into, other, size);
  constexpr std::array kBitOps = {BitOp::either, BitOp::both, BitOp::only_first, BitOp::one};
  kernels().combine_bits(kBitOps.at(static_cast<size_t>(op)), into, other, size);
  return true;
}

Layout::Change add_run(unsigned bits, Pages pages, u64 first, u64 count, bool shared) {
  const u64 end = (first + count) * bits;
  Layout::Change change;
  for (u64 at = first * bits; at < end; at = round_up(at + 1, 64)) {
    const u64 length = std::min(64 - at % 64, end - at);
    const u64 run = lowest_bits(bits) & kMaxU64 >> (64 - length) << at % 64;
    const auto raised = [=](u64 word) {
      return bits == 1 ? word | run : word + (run & ~(word & word >> 1));
    };
    u64& word = *reinterpret_cast<u64*>(pages.at(at / 64 * 8));
    if (!shared) {
      word = raised(word);
      continue;
    }
    u64 seen = std::atomic_ref(word).load();
    while (!std::atomic_ref(word).compare_exchange_weak(seen, raised(seen))) continue;
    change.occupied += std::popcount(run & ~(seen | seen >> (bits - 1)));
    change.filled += std::popcount(run & ~seen & seen >> (bits - 1));
  }
  return change;
}

void cells_to_bits(unsigned cell_bits, const u8* page, unsigned wanted, u8* bits) {
  const auto when = [wanted](unsigned value) { return (wanted >> value & 1) != 0 ? kMaxU64 : 0; };
  const u64 once = when(1);
  const u64 twice = when(2);
  const u64 often = when(3);
  const auto each_word = [page](auto visit) {
    for (size_t w = 0; w < kPageWords; ++w) visit(w, load<u64>(page + 8 * w));
  };
  if (cell_bits == 1) {
    each_word([=](size_t w, u64 word) { store(bits + 8 * w, word & once); });
  } else if (cell_bits == 2) {
    each_word([=](size_t w, u64 low) {
      const u64 high = low >> 1;
      const u64 chosen = (low & ~high & once) | (~low & high & twice) | (low & high & often);
      store(bits + 4 * w, static_cast<u32>(squeeze<2>(chosen & lowest_bits(2))));
    });
  } else {
    each_word([=](size_t w, u64 word) {
      const u64 any = word | word >> 1 | word >> 2 | word >> 3;
      store(bits + 2 * w, static_cast<u16>(squeeze<4>(any & lowest_bits(4))));
    });
  }
}

}  // namespace bitsieve
