#include "support.h"

namespace bitsieve {
namespace {

TEST(Ranges, GroupsLookupsWhenLargerThanTheBudget) {
  const Scratch dir;
  std::vector<u64> held = sequence(1, 1'200'000);
  for (u64& value : held) value *= 3;
  EXPECT_GT(build(dir / "f", held, Ranges{}).file_bytes, kMinMemory);
  const std::vector<u8> hits = answers(
      Filter::open(dir / "f", {.resources = {.memory = kMinMemory}}), sequence(0, 3'700'000));
  for (u64 n = 0; n < hits.size(); ++n)
    ASSERT_EQ(hits[n] != 0, n % 3 == 0 && n != 0 && n <= held.back()) << n;
}

}  // namespace

}  // namespace bitsieve
