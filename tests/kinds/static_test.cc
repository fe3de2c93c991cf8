// What the `static` kind promises beyond the conformance suite.
#include <random>

#include "hash/mix.h"
#include "support.h"

namespace bitsieve {
namespace {

class StaticKindTest : public testing::Test {
 protected:
  // The rate that the file states is exact, so the hits must lie around it.
  template <class Key>
  Info expect_sound(const std::vector<Key>& keys, const std::vector<Key>& others, double fpr,
                    KeyRule rule = KeyRule::integer) {
    SCOPED_TRACE(testing::Message() << keys.size() << " keys at " << fpr);
    Info info = build(file_, keys, Static{.fpr = fpr}, {.key = rule, .min_keys = 0});
    const Filter filter = Filter::open(file_);
    EXPECT_EQ(count_hits(filter, keys), keys.size());
    EXPECT_LE(info.fpr_now, fpr);
    const double expected = info.fpr_now * static_cast<double>(others.size());
    EXPECT_NEAR(count_hits(filter, others), expected, 5 * std::sqrt(expected) + 4);
    return info;
  }

  Scratch dir_;
  fs::path file_ = dir_ / "f";
  std::vector<u64> absent_ = sequence(u64{1} << 40, 50'000);
};

TEST_F(StaticKindTest, HoldsAtEverySmallCount) {
  for (u64 count = 0; count <= 200; ++count)
    expect_sound(sequence(1000 * count, count), absent_, std::array{0.9, 1e-2, 1e-15}[count % 3]);
}

TEST_F(StaticKindTest, HoldsAroundAFullPage) {
  for (const double fpr : {0.5, 1e-2, 1e-4, 1e-9, 1e-15}) {
    u64 full = 100;
    while (plan(Static{full + 1, fpr}).m == kPageBits) full += 1 + full / 500;
    for (u64 count = full - 40; count < full + 10; count += 3)
      expect_sound(sequence(count << 20, count), absent_, fpr);
  }
}

TEST_F(StaticKindTest, HoldsForASeededSpread) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 60; ++i) {
    const double fpr =
        std::exp2(-0.16 - static_cast<double>(random() % 4000) / (i % 2 == 0 ? 400 : 100));
    const u64 count = 200 + random() % (u64{1000} << i % 9);
    expect_sound(sequence(random() >> 30, count), absent_, fpr);
  }
}

TEST_F(StaticKindTest, IsCloseToTheLimitAndToItsPlan) {
  const std::vector<u64> keys = sequence(0, 1'000'000);
  for (const double fpr : {1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9}) {
    const Info info = expect_sound(keys, sequence(u64{1} << 40, 2'000'000), fpr);
    EXPECT_LE(info.file_bytes, 1.05 * 1e6 * -std::log2(fpr) / 8) << fpr;
    EXPECT_NEAR(info.limit_bytes.value_or(0), 1e6 * -std::log2(fpr) / 8, 1);
    EXPECT_EQ(info.file_bytes, plan(Static{keys.size(), fpr}).file_bytes);
  }
}

TEST_F(StaticKindTest, HoldsForKeysWithStructure) {
  for (const u64 stride : {u64{2}, u64{1} << 16, u64{1} << 32, (u64{1} << 32) + 1, u64{1} << 44}) {
    std::array<std::vector<u64>, 2> sets;
    for (u64 i = 0; i < 400'000; ++i) sets[i % 4 == 0 ? 0 : 1].push_back(i * stride);
    expect_sound(sets[0], sets[1], 1e-2);
  }
  std::array<std::vector<std::string>, 2> sets;
  for (int i = 0; i < 200'000; ++i)
    sets[i % 2].push_back("https://example.org/a/" + std::to_string(i));
  expect_sound(sets[0], sets[1], 1e-2, KeyRule::text);
}

TEST_F(StaticKindTest, RepeatsChangeNoByte) {
  for (const u64 count : {1, 3000, 100'000}) {
    std::vector<u64> keys = sequence(0, 1'000'000);
    for (u64& key : keys) key = key % 2 == 0 ? 0 : key / 2 % count;
    EXPECT_EQ(expect_sound(keys, absent_, 1e-3).keys, count);
    build(dir_ / "once", sequence(0, count), Static{.fpr = 1e-3}, kIntegerKeys);
    EXPECT_TRUE(read_file(file_) == read_file(dir_ / "once"));
  }
}

// Each level holds what the one before it lets through, and is asked about the keys of that one.
TEST_F(StaticKindTest, ACascadeKeepsItsRate) {
  for (const double fpr : {0.25, 1e-2}) {
    std::vector<u64> held = sequence(0, 300'000);
    std::vector<u64> others = sequence(300'000, 300'000);
    while (!held.empty()) {
      expect_sound(held, others, fpr);
      const Filter filter = Filter::open(file_);
      std::erase_if(others, [&](u64 key) { return !filter.contains(key); });
      std::swap(held, others);
    }
  }
}

u64 unmix(u64 x) {
  for (const u64 factor : {kMixSecond, kMixFirst}) {
    u64 inverse = factor;
    for (int i = 0; i < 5; ++i) inverse *= 2 - factor * inverse;
    x *= inverse;
    x ^= x >> 32;
  }
  return x;
}

TEST_F(StaticKindTest, CrowdedKeysGiveARightFileOrAnErrorWhoseCureWorks) {
  int refused = 0;
  for (const auto& [spread, crowd] :
       {std::pair(0, 2000), {0, 100'000}, {50'000, 300}, {50'000, 2000}, {50'000, 1'000'000}}) {
    std::vector<u64> keys = sequence(0, spread);
    for (u64 hash = 0; hash < static_cast<u64>(crowd); ++hash)
      keys.push_back(unmix(hash) ^ integer_salt(0, false));
    if (const auto error = error_of([&] { expect_sound(keys, absent_, 1e-4); })) {
      EXPECT_EQ(error, ErrorCode::refused);
      ++refused;
      build(file_, keys, Static{}, {.key = KeyRule::integer, .seed = 1});
      EXPECT_EQ(count_hits(Filter::open(file_), keys), keys.size());
    }
  }
  EXPECT_TRUE(refused >= 2 && refused <= 3) << refused;
}

TEST_F(StaticKindTest, AUnionBeyondTheBudgetAnswersAsItsParts) {
  const std::vector<u64> keys = sequence(0, 400'000);
  const std::span<const u64> all(keys);
  build(dir_ / "a", all.first(100'000), Static{.fpr = 1e-2}, kIntegerKeys);
  build(dir_ / "b", all.subspan(100'000, 50'000), Bloom{15'000'000}, kIntegerKeys);
  build(dir_ / "c", all.subspan(150'000, 50'000), Static{.fpr = 1e-6}, kIntegerKeys);
  std::vector<u8> any(keys.size());
  for (const char* name : {"a", "b", "c"})
    std::ranges::transform(any, answers(Filter::open(dir_ / name), keys), any.begin(),
                           std::bit_or());
  const Info info = merge(file_, {dir_ / "b", dir_ / "a", dir_ / "c", dir_ / "a"});
  EXPECT_TRUE(info.kind == Kind::static_ && info.segments.size() == 3 &&
              info.file_bytes > kMinMemory);
  EXPECT_DOUBLE_EQ(info.fpr_target, 1e-2 + 1e-4 + 1e-6);
  EXPECT_EQ(verify(file_).unchecked_pages, 0U);
  EXPECT_TRUE(answers(Filter::open(file_), keys) == any);
  EXPECT_TRUE(answers(Filter::open(file_, {.resources = {.memory = kMinMemory}}), keys) == any);
}

}  // namespace
}  // namespace bitsieve
