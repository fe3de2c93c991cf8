// The rate and the size of a ribbon segment. Sizes must be the same everywhere, so this uses only
// the arithmetic that IEEE 754 defines exactly.
#include <cmath>

#include "kinds/static/static.h"

namespace bitsieve {
namespace {

// A fuller page would save space only at rates above a quarter, and takes long to solve.
constexpr u64 kHighestLoad = 16'000;
// The search ends about this many groups above its start, and one deviation of that.
constexpr double kUsualLuck = 0.1;
constexpr double kLuckDeviation = 0.45;
// The margin, in deviations of a whole segment's rate.
constexpr double kMargin = 5;

double page_rate(u32 groups, u32 width) {
  if (groups < kSpan) return 0;
  const RibbonPage page(groups, width);
  const double wide_share = page.wide < kSpan ? 0 : (page.wide - 2.0) / (groups - 1);
  return std::ldexp(1 - wide_share / 2, -static_cast<int>(page.columns));
}

// Of pages that get so many keys: the mean of the rate, and of its square.
std::array<double, 2> moments(double keys, u32 width) {
  std::array<double, 2> sums{};
  for (const double luck : {kUsualLuck - kLuckDeviation, kUsualLuck + kLuckDeviation}) {
    const double groups = std::clamp<double>(fewest_groups(keys) + 0.5 + luck, kSpan, kRibbonWords);
    const auto below = static_cast<u32>(groups);
    const double low = page_rate(below, width);
    const double rate = low + (page_rate(below + 1, width) - low) * (groups - below);
    sums = {sums[0] + rate / 2, sums[1] + rate * rate / 2};
  }
  return sums;
}

struct Spread {
  double mean;
  double deviation;  // Of one page, less what cancels because the keys of all pages add up.
};

Spread spread_at(double load, u32 width) {
  if (load == 0) return {0, 0};
  std::array<double, 3> sums{};
  const double weights = over_poisson(load, [&](u64 count, double weight) {
    const auto keys = static_cast<double>(count);
    const auto [rate, square] = moments(keys, width);
    sums = {sums[0] + weight * rate, sums[1] + weight * square,
            sums[2] + weight * rate * (keys - load)};
  });
  const double mean = sums[0] / weights;
  const double slope = sums[2] / weights;
  return {mean, std::sqrt(std::max(0.0, sums[1] / weights - mean * mean - slope * slope / load))};
}

}  // namespace

// The spare groups are fitted so that about one seed in seven solves the page.
double fewest_groups(double keys) {
  return keys / kGroupSlots + std::max(0.25, 1.74e-5 * keys * std::sqrt(keys) - 1.15);
}

SegmentEntry size_ribbon(u64 keys, double fpr) {
  const double aim = fpr - static_cast<double>(keys) * 0x1p-64;
  require(aim > fpr / 16,
          "{} keys at a rate of {} are beyond a 64-bit hash; raise <fpr>, or split the keys", keys,
          fpr);
  // Light pages have columns to spare, and it costs little space to leave those unused.
  u32 width = kWidthUnit;
  while (std::ldexp(aim, static_cast<int>(width - width / 24)) < 1.25) width += kWidthUnit;
  const auto too_few = [&](u64 count) {
    const auto pages = static_cast<double>(count);
    const Spread rate = spread_at(static_cast<double>(keys) / pages, width);
    return rate.mean + kMargin * rate.deviation / std::sqrt(pages) > aim;
  };
  const u64 least = std::max<u64>(1, ceil_div(keys, kHighestLoad));
  u64 enough = std::max(least, keys * (width - kWidthUnit) / kPageBits);
  while (enough <= kMaxPages && too_few(enough)) enough += 1 + enough / 2;
  const u64 pages = 1 + last_where(least - 1, enough - 1, too_few);
  require(pages <= kMaxPages,
          "{} keys at a rate of {} need more than the largest filter, {}; raise <fpr>, or split "
          "the keys",
          keys, fpr, size_text(kMaxPages * kPageBytes));
  return {.cells = pages * kPageBits,
          .capacity = keys,
          .limit = keys,
          .fpr = fpr,
          .k = width / kWidthUnit};
}

double expected_ribbon_rate(const SegmentEntry& entry, double keys) {
  const double load = keys / static_cast<double>(entry.pages());
  if (load > kRibbonWords * kGroupSlots) return 1;
  return std::min(1.0, spread_at(load, entry.k * kWidthUnit).mean + keys * 0x1p-64);
}

double ribbon_rate(const SegmentEntry& entry, const SumHistogram& codes, u64 keys) {
  double sum = 0;
  for (u32 code = 0; code < codes.pages().size(); ++code) {
    if (codes.pages()[code] != 0)
      sum += codes.pages()[code] * page_rate(code >> kSeedBits, entry.k * kWidthUnit);
  }
  return std::min(1.0,
                  sum / static_cast<double>(entry.pages()) + static_cast<double>(keys) * 0x1p-64);
}

}  // namespace bitsieve
