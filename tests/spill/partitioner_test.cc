#include "spill/partitioner.h"

#include <random>

#include "spill/distinct.h"
#include "support.h"

namespace bitsieve {
namespace {

// Spread evenly, all equal, all in one narrow range, and one value among many others.
class EverySpread : public testing::TestWithParam<int> {};

TEST_P(EverySpread, GivesEveryRecordBackInItsRangeAndCountsThem) {
  std::mt19937_64 random(1);
  std::vector<u64> records(1'200'000);
  for (u64& record : records) {
    record = std::array{random(), u64{0}, kMaxU64 - random() % 900'000, random() % 2 * random()}.at(
        GetParam());
  }
  const Scratch dir;
  const Budget budget({.threads = 2, .temp_dir = dir / ""}, {});
  Partitioner partitioner(budget, {.memory = 3 * kMiB, .lanes = 2});
  partitioner.lane(0).add(std::span<const u64>(records).first(700'000));
  partitioner.lane(1).add(std::span<const u64>(records).subspan(700'000));
  EXPECT_GT(partitioner.bytes_on_disk(), 6 * kMiB);
  EXPECT_TRUE(fs::is_empty(dir / ""));

  constexpr u64 kWidest = u64{1} << 53;
  std::vector<u64> found;
  u64 next_key = 0;
  partitioner.drain(
      kWidest, kMiB, 2, [](const Job&, const Part&) {},
      [&](const Job&, const Part& part) {
        EXPECT_EQ(part.first_key(), std::exchange(next_key, part.last_key() + 1));
        EXPECT_LT(part.last_key() - part.first_key(), kWidest);
        const auto start = static_cast<i64>(found.size());
        part.read_all<u64>(
            [&](std::span<const u64> run) { found.insert(found.end(), run.begin(), run.end()); });
        std::sort(found.begin() + start, found.end());
      });
  EXPECT_EQ(next_key, 0U);
  std::ranges::sort(records);
  EXPECT_TRUE(found == records);
  EXPECT_EQ(count_distinct(partitioner, budget, 4 * kMiB),
            std::unique(records.begin(), records.end()) - records.begin());
}

INSTANTIATE_TEST_SUITE_P(Partitioner, EverySpread, testing::Range(0, 4));

}  // namespace
}  // namespace bitsieve
