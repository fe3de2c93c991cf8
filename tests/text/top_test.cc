#include <map>
#include <random>

#include "support.h"

namespace bitsieve {
namespace {

TEST(Top, CountsExactlyInAnyBudget) {
  const Scratch dir;
  std::mt19937_64 random(1);
  std::map<std::string, u64> counts;
  std::string text;
  for (int i = 0; i < 900'000; ++i) {
    // One key is half of the input, and nearly all the others are distinct.
    const std::string key =
        i % 2 == 0 ? "heavy"
                   : std::to_string(random() % 2'000'000) + std::string(i % 3 == 0 ? 20 : 0, 'x');
    ++counts[key];
    text += key + "\n";
  }
  write_file(dir / "in", text + std::string(300'000, 'y') + "\n");
  std::vector<std::pair<std::string, u64>> expected(counts.begin(), counts.end());
  std::ranges::stable_sort(expected, std::greater(),
                           [](const auto& entry) { return entry.second; });
  for (const u64 memory : {kMinMemory, kGiB}) {
    const Top result =
        top({.files = {dir / "in"}}, 500, KeyRule::text, {.memory = memory, .temp_dir = dir / ""});
    ASSERT_EQ(result.keys.size(), 500U);
    for (size_t i = 0; i < 500; ++i)
      ASSERT_EQ(std::pair(result.keys[i].key, result.keys[i].count), expected[i]);
  }
}

TEST(Top, CountsRepeatsThatComeAfterManyDistinctKeys) {
  const Scratch dir;
  std::string text;
  for (int i = 0; i < 1'500'000; ++i)
    text += (i > 400'000 && i % 500 == 0 ? "late" : std::to_string(i % 1'499'999)) + "\n";
  write_file(dir / "in", text);
  const Top result =
      top({.files = {dir / "in"}}, 3, KeyRule::text, {.memory = kMinMemory, .temp_dir = dir / ""});
  std::string found;
  for (const KeyCount& each : result.keys)
    found += each.key + "=" + std::to_string(each.count) + " ";
  EXPECT_EQ(found, "late=2199 0=2 1=1 ");
}

}  // namespace

}  // namespace bitsieve
