#include <random>

#include "support.h"

namespace bitsieve {
namespace {

TEST(Writer, GrowsOnceForAnAddThatComesInTheOrderOfItsPages) {
  const Scratch dir;
  const Resources tight{.memory = kMinMemory};
  build(dir / "f", sequence(0, 6'000'000), Bloom{.fpr = 1e-10}, kIntegerKeys);
  Writer::open(dir / "f", tight).add(sequence(5'900'000, 1'500'000));
  const Filter filter = Filter::open(dir / "f", {.resources = tight});
  EXPECT_EQ(count_hits(filter, sequence(5'000'000, 3'000'000)), 2'400'000U);
  EXPECT_EQ(filter.info().segments.size(), 2U);
  EXPECT_EQ(filter.info().keys, 7'400'000);
  EXPECT_LE(filter.info().fpr_now, 1e-10);
}

TEST(Counting, NeverLosesAKeyThatIsStillIn) {
  const Scratch dir;
  create(dir / "f", Counting{2000, 0.01}, kIntegerKeys);
  Writer writer = Writer::open(dir / "f");
  const Filter filter = Filter::open(dir / "f");
  std::mt19937_64 random(1);
  std::vector<u64> held(40, 7);  // So often that its counters stick.
  writer.add(held);
  for (int round = 0; round < 60; ++round) {
    std::vector<u64> more(50);
    for (u64& key : more) key = random() % 1500;
    writer.add(more);
    held.insert(held.end(), more.begin(), more.end());
    std::ranges::shuffle(held, random);
    writer.remove(std::span(held).last(30));
    held.resize(held.size() - 30);
    ASSERT_EQ(count_hits(filter, held), held.size());
  }
  EXPECT_GE(filter.info().stuck_counters.value(), filter.info().k);
  writer.remove(held);
  EXPECT_LT(count_hits(filter, sequence(0, 1500)), 10U);
}

}  // namespace

}  // namespace bitsieve
