// The inner loops of the `static` kind, compiled once for each instruction set.
#pragma once

#include <vector>

#include "kinds/static/ribbon.h"
#include "simd/kernels.h"

namespace bitsieve {

// The keys of one page, and room to work on them.
struct RibbonSystem {
  void assign(std::span<const u64> hashes) {
    keys = hashes.size();
    for (auto& half : halves) half.resize(keys + kGroupSlots);
    for (size_t i = 0; i < hashes.size(); ++i) {
      halves[0][i] = static_cast<u32>(hashes[i]);
      halves[1][i] = hashes[i] >> 32;
    }
  }

  size_t keys = 0;
  std::array<std::vector<u32>, 2> halves;  // Of their hashes, with padding.
  std::span<const u32> residues;           // What each key is to leave. Empty: nothing.
  std::vector<u32> scratch;
};

struct RibbonKernels {
  // As those of `bloom`. The page table must lie before the pages, as in a file.
  decltype(Kernels::bloom_test) test;
  decltype(Kernels::bloom_test_integers) test_integers;
  decltype(Kernels::bloom_tester) tester;
  decltype(&ribbon_residue) read;
  // Writes the words of a zeroed page, unless the equations under this code are not independent or
  // are unlikely to be. The result does not depend on the order of the keys.
  bool (*solve)(RibbonSystem& system, u32 code, Geometry geometry, u16* words);
};

const RibbonKernels& ribbon_kernels(const Kernels& target = kernels());

}  // namespace bitsieve
