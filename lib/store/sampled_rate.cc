#include "store/sampled_rate.h"

#include <algorithm>
#include <cmath>

namespace bitsieve {

double sampled_rate(const Store& store, double theory) {
  constexpr u64 kEnoughHits = 1000;  // For a deviation of 3%.
  // Beyond memory, each key is a read from disk.
  const u64 most = store.fits_in_memory() ? 1 << 22 : 1 << 13;
  std::vector<std::array<u64, 2>> bytes(kBatchKeys);
  std::vector<std::string_view> keys;
  keys.reserve(bytes.size());
  for (const auto& key : bytes) keys.emplace_back(reinterpret_cast<const char*>(&key), sizeof key);
  DigestList digests;
  u64 asked = 0;
  u64 hits = 0;
  while (asked < most && hits < kEnoughHits && theory > 0) {
    for (auto& key : bytes) key = {mix(mix(++asked)), mix(asked)};
    std::array<bool, kBatchKeys> found;
    store.test(digests.digest(store.design(), {keys.size(), keys.data()}), found.data());
    hits += std::ranges::count(found, true);
  }
  const double expected = theory * static_cast<double>(asked);
  const auto seen = static_cast<double>(hits);
  const bool agrees = std::abs(seen - expected) <= 3 * std::sqrt(expected) + 2;
  return agrees ? theory : seen / static_cast<double>(asked);
}

}  // namespace bitsieve
