#pragma once

#include <bitsieve/bitsieve.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "scratch.h"

namespace bitsieve {

inline std::vector<u64> sequence(u64 first, u64 count) {
  std::vector<u64> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

inline Info build(const fs::path& file, const Keys& keys, const Shape& shape = Bloom{},
                  const BuildOptions& options = {}) {
  Builder builder(file, shape, options);
  builder.add(keys);
  return builder.commit();
}

inline std::vector<u8> answers(const Filter& filter, const Keys& keys) {
  std::vector<u8> hits(keys.size());
  filter.contains(keys, hits);
  return hits;
}

inline u64 count_hits(const Filter& filter, const Keys& keys) {
  const std::vector<u8> hits = answers(filter, keys);
  return std::accumulate(hits.begin(), hits.end(), u64{0});
}

// The most hits that a true rate gives in so many trials, short of a chance of about 1e-5.
inline double binomial_bound(double rate, u64 trials) {
  const double mean = rate * static_cast<double>(trials);
  return mean + 4.3 * std::sqrt(mean) + 3;
}

template <class Call>
std::optional<ErrorCode> error_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

inline const BuildOptions kIntegerKeys = {.key = KeyRule::integer};

}  // namespace bitsieve
