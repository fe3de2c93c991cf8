#include "kinds/static/page_solver.h"

#include <cmath>

#include "kinds/static/static.h"

namespace bitsieve {

std::optional<u32> PageSolver::solve(std::span<const u64> hashes, std::span<const u32> residues) {
  if (hashes.empty()) return 0;
  system_.assign(hashes);
  system_.residues = residues;
  u16* const words = segment_.data<u16>() + kRibbonWords;
  std::memset(words, 0, kPageBytes);
  const auto solve = ribbon_kernels().solve;
  u32 groups = std::max<u32>(kSpan, std::ceil(fewest_groups(static_cast<double>(hashes.size()))));
  // The steps grow, so that the search is short whatever the keys.
  for (u32 round = 0; groups << kSeedBits <= kCodeMask; groups += 1 + round * round / 8, ++round) {
    for (u32 code = groups << kSeedBits; code < (groups << kSeedBits) + kSeedsPerSize; ++code) {
      if (!solve(system_, code, geometry_, words)) continue;
      *segment_.data<u64>() = code;
      return holds_all(hashes, code) ? std::optional(code) : std::nullopt;
    }
  }
  return std::nullopt;
}

bool PageSolver::holds_all(std::span<const u64> hashes, u32 code) const {
  if (!system_.residues.empty()) {
    return std::ranges::equal(hashes, system_.residues, {},
                              [&, read = ribbon_kernels().read](u64 hash) {
                                return read(page(), code, geometry_, hash);
                              });
  }
  std::array<bool, kMostKeys> hits;
  ribbon_kernels().test(page(), geometry_, hashes, hits.data());
  return std::memchr(hits.data(), 0, hashes.size()) == nullptr;
}

}  // namespace bitsieve
