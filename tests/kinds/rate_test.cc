// The stated rate holds, and costs little more than the textbook size.
#include <numbers>

#include "cells/block_model.h"
#include "kinds/bloom/bloom.h"
#include "kinds/table.h"
#include "support.h"

namespace bitsieve {
namespace {

u64 trials_for(double fpr) {
  return std::clamp<u64>(static_cast<u64>(2000 / fpr), 20'000, 12'000'000);
}

// Keys are `stride` apart, and the absent ones go on where they end.
void expect_rate(const Shape& shape, double fpr, u64 keys, u64 stride = 1,
                 const BuildOptions& options = kIntegerKeys) {
  SCOPED_TRACE(testing::Message() << keys << " keys at " << fpr << ", stride " << stride);
  const Scratch dir;
  const u64 trials = trials_for(fpr);
  std::vector<u64> numbers = sequence(0, keys + trials);
  for (u64& number : numbers) number *= stride;
  const std::span<const u64> all(numbers);
  const Info info = build(dir / "f", all.first(keys), shape, options);
  const Filter filter = Filter::open(dir / "f");
  EXPECT_EQ(info.keys, keys);
  EXPECT_EQ(count_hits(filter, all.first(keys)), keys);
  const auto hits = static_cast<double>(count_hits(filter, all.last(trials)));
  EXPECT_LE(hits, binomial_bound(fpr, trials));
  if (keys >= 100'000) {
    const double expected = info.fpr_now * static_cast<double>(trials);
    EXPECT_NEAR(hits, expected, 0.04 * expected + 4.3 * std::sqrt(expected) + 3)
        << "the rate that inspect shows";
  }
}

TEST(Rate, HoldsForBloomAtEverySize) {
  for (const double fpr : {0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-6}) {
    // The sizes that fill one page and three exactly are the hardest.
    const Scratch dir;
    const u64 one_page = build(dir / "f", sequence(0, 1), Bloom{.fpr = fpr}).capacity;
    const u64 three_pages =
        build(dir / "f", sequence(0, 3 * one_page - 9), Bloom{.fpr = fpr}).capacity;
    for (const u64 keys : {u64{1}, u64{100}, one_page, three_pages, u64{300'000}})
      expect_rate(Bloom{.fpr = fpr}, fpr, keys);
  }
}

TEST(Rate, HoldsForIntegersWithStructure) {
  for (const u64 stride : {u64{1} << 8, u64{1} << 20, u64{1} << 32, (u64{1} << 32) + 1,
                           u64{1} << 40, u64{1'000'000'000}}) {
    expect_rate(Bloom{.fpr = 1e-3}, 1e-3, 200'000, stride);
  }
}

TEST(Rate, HoldsForNearlyIdenticalStrings) {
  for (const double fpr : {1e-2, 1e-4}) expect_rate(Bloom{.fpr = fpr}, fpr, 200'000, 1'000'000, {});
}

TEST(Rate, HoldsForCountingAndClassic) {
  for (const double fpr : {0.3, 1e-2, 1e-4}) {
    for (const u64 keys : {u64{1}, u64{380}, u64{100'000}})
      expect_rate(Counting{.fpr = fpr}, fpr, keys);
    expect_rate(Classic{.fpr = fpr}, fpr, 100'000);
  }
}

TEST(Rate, HoldsForEveryTinyClassicFilter) {
  const Scratch dir;
  const std::vector<u64> absent = sequence(1 << 20, 100'000);
  for (u64 keys = 1; keys <= 40; ++keys) {
    for (u64 first = 0; first < 500; first += 100) {
      build(dir / "f", sequence(first, keys), Classic{.fpr = 0.01}, kIntegerKeys);
      EXPECT_LE(count_hits(Filter::open(dir / "f"), absent), binomial_bound(0.01, absent.size()))
          << keys;
    }
  }
}

TEST(Rate, HoldsForLevelDbNearTheSizeAtWhichItsProbesRepeat) {
  const BuildOptions options{.hash = Hash::leveldb};
  for (const double fpr : {1e-3, 1.1e-3, 1.2e-3, 1.3e-3, 1.4e-3, 1.5e-3}) {
    const u64 keys = 1 + last_where(1000, 99'999, [&](u64 n) {
                       return plan(Classic{n, fpr}, options).m < 8 * 65535;
                     });
    expect_rate(Classic{.fpr = fpr}, fpr, keys, 7919, options);
  }
}

// The first `count` integers from `first` on that pass the filter.
std::vector<u64> false_positives(const Filter& filter, u64 first, u64 count) {
  std::vector<u64> found;
  for (; found.size() < count; first += 1 << 20) {
    const std::vector<u8> hits = answers(filter, sequence(first, 1 << 20));
    for (u64 i = 0; i < hits.size() && found.size() < count; ++i) {
      if (hits[i] != 0) found.push_back(first + i);
    }
  }
  return found;
}

template <class Kind>
void expect_independence(double loose, double tight) {
  SCOPED_TRACE(testing::Message() << loose << " and " << tight);
  const Scratch dir;
  const std::vector<u64> keys = sequence(0, 50'000);
  build(dir / "a", keys, Kind{.fpr = loose}, kIntegerKeys);
  const std::vector<u64> passed =
      false_positives(Filter::open(dir / "a"), keys.size(), keys.size());
  build(dir / "cascade", passed, Kind{.fpr = loose}, kIntegerKeys);
  EXPECT_LE(count_hits(Filter::open(dir / "cascade"), keys),
            binomial_bound(1.03 * loose, keys.size()));
  build(dir / "stage", keys, Kind{.fpr = tight}, kIntegerKeys);
  EXPECT_LE(count_hits(Filter::open(dir / "stage"), passed),
            binomial_bound(1.03 * tight, keys.size()));
}

TEST(Rate, HoldsForAnotherFiltersFalsePositives) {
  for (const auto& [loose, tight] :
       {std::pair(0.1, 0.09), {1e-2, 1e-3}, {1e-2, 9e-3}, {1e-3, 1e-4}}) {
    expect_independence<Bloom>(loose, tight);
    if (loose < 1e-2) continue;
    expect_independence<Counting>(loose, tight);
    expect_independence<Classic>(loose, tight);
  }
}

TEST(Rate, MatchesTheTextbookExample) {
  // A hundredth of 1e8 keys in 1.6e9 bits with 8 probes.
  const Info planned = plan(Classic{.capacity = 100'000'000, .bits_per_key = 16, .probes = 8});
  EXPECT_EQ(planned.m, 1'600'000'000U);
  EXPECT_NEAR(planned.fpr_now, 5.7e-4, 0.05e-4);
  expect_rate(Classic{.bits_per_key = 16, .probes = 8}, planned.fpr_now, 1'000'000);
}

TEST(Rate, HoldsWhileAFileGrows) {
  for (const double fpr : {0.5, 1e-2, 1e-4}) {
    const Scratch dir;
    build(dir / "f", sequence(0, 50'000), Bloom{.fpr = fpr}, kIntegerKeys);
    Writer::open(dir / "f").add(sequence(50'000, 1'500'000));
    const Filter filter = Filter::open(dir / "f");
    EXPECT_GT(filter.info().segments.size(), 2U);
    EXPECT_EQ(count_hits(filter, sequence(0, 1'550'000)), 1'550'000U);
    EXPECT_LE(count_hits(filter, sequence(1 << 30, 4'000'000)), binomial_bound(fpr, 4'000'000));
  }
}

TEST(Size, GrowthReachesBillionsOfKeysWithinTheRate) {
  std::vector<SegmentEntry> segments;
  u64 keys = 0;
  double rate = 0;
  while (const auto next = next_bloom_segment(1e-8, segments, keys)) {
    keys += segments.emplace_back(*next).limit;
    rate += bloom_kind().rate({}, *next, static_cast<double>(next->limit));
  }
  EXPECT_GT(keys, 17'000'000'000U);
  EXPECT_LE(rate, 1e-8);
}

TEST(Size, IsWithinFifteenPercentOfTheTextbook) {
  for (const u64 keys : {u64{1'000'000}, u64{10'000'000'000}}) {
    for (int step = 0; step <= 140; ++step) {
      const double fpr = std::pow(10, -2 - step / 20.0);
      // Beyond this the floor of a 64-bit hash is a large part of the rate.
      if (static_cast<double>(keys) * 0x1p-64 > fpr / 20) continue;
      const double textbook =
          static_cast<double>(keys) * -std::log(fpr) / std::numbers::ln2 / std::numbers::ln2 / 8;
      const Info info = plan(Bloom{keys, fpr});
      EXPECT_LE(static_cast<double>(info.file_bytes), 1.15 * textbook) << fpr;
      EXPECT_GE(static_cast<double>(info.file_bytes), textbook) << fpr;
      EXPECT_LE(info.fpr_now, fpr);
    }
  }
}

}  // namespace
}  // namespace bitsieve
