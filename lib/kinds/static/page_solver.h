#pragma once

#include <optional>

#include "kinds/static/ribbon_kernels.h"
#include "os/buffer.h"

namespace bitsieve {

// Finds a code and the words for the keys of one page. For one thread.
class PageSolver {
 public:
  // The most keys that a page can be sure to take.
  static constexpr u64 kMostKeys = 28'000;

  explicit PageSolver(Geometry geometry) : geometry_{1, geometry.width, geometry.salt} {}

  // The hashes are distinct. Returns the code: 0 for no keys, and nothing if no code will do.
  // With `residues`, each is to leave its own.
  std::optional<u32> solve(std::span<const u64> hashes, std::span<const u32> residues = {});
  const u8* page() const { return segment_.data() + kPageBytes; }

 private:
  bool holds_all(std::span<const u64> hashes, u32 code) const;

  Geometry geometry_;
  RibbonSystem system_;
  Buffer segment_{2 * kPageBytes};  // Of one page, with its table.
};

}  // namespace bitsieve
