#include "store/census.h"

#include <array>
#include <cmath>

#include "simd/kernels.h"

namespace bitsieve {
namespace {

template <unsigned kBits>
Census wide_census(const u8* page) {
  constexpr u64 kLow = lowest_bits(kBits);
  std::array<u64, kPageWords> flags;  // Bit 0 of each cell: it is occupied. Bit 1: it is full.
  for (size_t w = 0; w < kPageWords; ++w) {
    const u64 word = load<u64>(page + 8 * w);
    u64 any = word;
    u64 all = word;
    for (unsigned bit = 1; bit < kBits; ++bit) {
      any |= word >> bit;
      all &= word >> bit;
    }
    flags[w] = (any & kLow) | (all & kLow) << 1;
  }
  const auto count = [](const void* words, u64 mask) {
    return kernels().count_bits(static_cast<const u8*>(words), kPageBytes, mask);
  };
  Census census{.occupied = count(flags.data(), kLow), .full = count(flags.data(), kLow << 1)};
  for (unsigned bit = 0; bit < kBits; ++bit) census.sum += count(page, kLow << bit) << bit;
  return census;
}

}  // namespace

Census take_census(unsigned cell_bits, const u8* page) {
  if (cell_bits == 2) return wide_census<2>(page);
  if (cell_bits == 4) return wide_census<4>(page);
  const u64 bits = kernels().count_bits(page, kPageBytes, kMaxU64);
  return {.sum = bits, .occupied = bits};
}

double estimate_keys(const SegmentEntry& entry, u64 occupied_cells) {
  if (occupied_cells == 0) return 0;
  const auto cells = static_cast<double>(entry.cells);
  const double fill = std::min(static_cast<double>(occupied_cells), cells - 0.5) / cells;
  return std::log1p(-fill) / (entry.k * std::log1p(-1 / std::max(cells, 2.0)));
}

}  // namespace bitsieve
