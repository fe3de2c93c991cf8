// Sizes go into files that must be the same everywhere, so the model uses only the arithmetic that
// IEEE 754 defines exactly.
#include "cells/block_model.h"

#include <bitsieve/shape.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/message.h"

namespace bitsieve {
namespace {

constexpr double kBuiltShare = 0.9;
constexpr double kLimitShare = 0.95;
constexpr double kTolerableSize = 1.125;  // Times the textbook's.

double power(double base, u64 exponent) {
  double result = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) result *= base;
  }
  return result;
}

double rate_at_load(const BlockShape& shape, double load) {
  if (load > 4.0 * static_cast<double>(shape.cells_per_page())) return 1;
  double total = 0;
  const double weights = over_poisson(
      load, [&](u64 keys, double weight) { total += weight * rate_in_page(shape, keys); });
  return total / weights;
}

// The rate of one particular filter scatters around the expected rate, the more so the fewer
// pages it has. Measured, one deviation is about a sixth of this margin.
double safe_share(const BlockShape& shape, u64 pages, double share) {
  const double lines = static_cast<double>(pages) * shape.lines_per_page;
  return std::min(share, 1 / (1 + 4.8 * shape.lines / std::sqrt(lines)));
}

// The fewest lines a key that cost little more than the textbook size, since each line is a cache
// miss. It depends on the rate alone, so that filters built apart are often alike.
unsigned choose_lines(BlockShape shape, double fpr, unsigned most_lines) {
  const double textbook_load = static_cast<double>(shape.cells_per_page()) * std::numbers::ln2 *
                               std::numbers::ln2 / -std::log(fpr);
  unsigned best = 1;
  double best_rate = 2;
  for (shape.lines = 1; shape.lines <= most_lines; ++shape.lines) {
    const double rate = rate_at_load(shape, std::round(textbook_load / kTolerableSize));
    if (rate <= kBuiltShare * fpr) return shape.lines;
    // Where none is that small, a line has to earn its cache miss.
    if (rate > 0.8 * best_rate) break;
    best = shape.lines;
    best_rate = rate;
  }
  return best;
}

}  // namespace

double rate_in_page(const BlockShape& shape, u64 keys) {
  // Inclusion and exclusion over the words of one line whose probed cell is still zero.
  const double reach = static_cast<double>(shape.lines) / shape.lines_per_page;
  const double spared = 1 - 1.0 / shape.cells;
  double line_rate = 0;
  double term = 1;
  for (unsigned zeros = 0; zeros <= shape.words; ++zeros) {
    line_rate += term * power(1 - reach * (1 - power(spared, zeros)), keys);
    term *= -static_cast<double>(shape.words - zeros) / (zeros + 1);
  }
  // In a nearly empty page that sum is lost in rounding; an even fill is its lower bound.
  const double even = power(1 - power(1 - reach / shape.cells, keys), shape.words);
  return power(line_rate > 1e-11 ? line_rate : even, shape.lines);
}

double block_rate(const BlockShape& shape, u64 pages, double keys) {
  return std::min(1.0, rate_at_load(shape, keys / static_cast<double>(pages)) + keys * 0x1p-64);
}

SegmentEntry size_blocks(BlockShape shape, const Sizing& sizing) {
  const double fpr = sizing.fpr.value_or(kDefaultFpr);
  shape.lines = choose_lines(shape, fpr, shape.lines);
  const auto holds = [&](u64 pages, u64 keys, double share) {
    return block_rate(shape, pages, static_cast<double>(keys)) <=
           fpr * safe_share(shape, pages, share);
  };
  if (sizing.keys > kMaxWordValue || !holds(kMaxPages, sizing.keys, kBuiltShare)) {
    const bool hash_limits = static_cast<double>(sizing.keys) * 0x1p-64 > fpr / 2;
    fail(ErrorCode::invalid_argument, "{} keys at a rate of {}{}; raise <fpr>, or split the keys",
         sizing.keys, fpr,
         hash_limits ? " are beyond a 64-bit hash"
                     : phrase(" need more than the largest filter, {}",
                              size_text(kMaxPages * shape.cells_per_page() / 8)));
  }
  u64 enough = std::min(kMaxPages, 1 + sizing.keys * 16 / shape.cells_per_page());
  while (!holds(enough, sizing.keys, kBuiltShare)) enough = std::min(kMaxPages, 2 * enough);
  const u64 pages =
      1 + last_where(0, enough - 1, [&](u64 n) { return !holds(n, sizing.keys, kBuiltShare); });
  const auto most_keys = [&](double share) {
    const u64 beyond = std::min(kMaxWordValue, 2 * sizing.keys + shape.cells_per_page());
    return last_where(sizing.keys, beyond, [&](u64 n) { return holds(pages, n, share); });
  };
  const u64 counted = sizing.keys_are_promise ? 0 : sizing.keys;
  return {.cells = pages * shape.cells_per_page(),
          .capacity = sizing.keys_are_promise ? sizing.keys : most_keys(kBuiltShare),
          .limit = counted + countable_keys(counted, most_keys(kLimitShare),
                                            [&](double n) { return block_rate(shape, pages, n); }),
          .fpr = fpr,
          .k = shape.lines * shape.words,
          .cell_bits = static_cast<unsigned>(kPageBits / shape.cells_per_page())};
}

}  // namespace bitsieve
