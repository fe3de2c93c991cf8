// The false-positive rate and the size of filters that keep a key within one page. The textbook
// formula does not hold for them, because pages and lines get unequal shares of the keys.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "format/header.h"

namespace bitsieve {

// What an approximate segment is sized by.
struct Sizing {
  u64 keys = 0;
  bool keys_are_promise = false;  // A stated capacity, not a count of what goes in now.
  std::optional<double> fpr = {};
  std::optional<double> bits_per_key = {};
  std::optional<unsigned> probes = {};
};

// A key takes `lines` different lines of its page, and in each one cell of every word.
struct BlockShape {
  unsigned lines_per_page;
  unsigned words;  // In a line.
  unsigned cells;  // In a word.
  unsigned lines = 1;

  u64 cells_per_page() const { return u64{lines_per_page} * words * cells; }
};

// For a lookup in a page that holds this many keys.
double rate_in_page(const BlockShape& shape, u64 keys);

// The expected rate of a whole segment, with the floor that a 64-bit hash sets.
double block_rate(const BlockShape& shape, u64 pages, double keys);

// The smallest segment that holds the keys at 0.9 of the rate; its limit is where it reaches 0.95.
// A key takes at most the lines of `shape`.
SegmentEntry size_blocks(BlockShape shape, const Sizing& sizing);

// Calls `visit(keys, weight)` over the Poisson distribution of keys to a page, and returns the sum
// of the weights. Rates are so smooth that a sample at every half deviation gives the whole mean.
template <class Visit>
double over_poisson(double load, Visit visit) {
  const double deviation = std::sqrt(load);
  const u64 stride = std::max<u64>(1, static_cast<u64>(deviation / 2));
  const auto first = static_cast<u64>(std::max(0.0, load - 7 * deviation));
  const auto last = static_cast<u64>(load + 12 * deviation + 12);
  double weight = 1;
  double weights = 0;
  for (u64 keys = first; keys <= last;) {
    weights += weight;
    visit(keys, weight);
    for (u64 i = 0; i < stride; ++i) weight *= load / static_cast<double>(++keys);
  }
  return weights;
}

// How many of the keys from number `from` to number `to` a writer will see as new and count: the
// rest look present already.
template <class Rate>
u64 countable_keys(u64 from, u64 to, Rate rate_at) {
  constexpr int kSteps = 16;
  const auto keys = static_cast<double>(to - from);
  double hidden = 0;
  for (int i = 0; i < kSteps; ++i) {
    hidden += rate_at(static_cast<double>(from) + keys * (i + 0.5) / kSteps) * keys / kSteps;
  }
  return to - from - static_cast<u64>(hidden);
}

// The largest n in [low, high] for which `holds(n)`; it holds for `low`, and never again once it
// has failed.
template <class Predicate>
u64 last_where(u64 low, u64 high, Predicate holds) {
  while (low < high) {
    const u64 middle = high - (high - low) / 2;
    if (holds(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

}  // namespace bitsieve
