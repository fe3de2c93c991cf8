// The `ranges` kind against sorted lists of intervals.
#include <cmath>
#include <numbers>
#include <random>

#include "base/count.h"
#include "hash/mix.h"
#include "keys/value_text.h"
#include "kinds/ranges/page_packer.h"
#include "kinds/ranges/ranges_kernels.h"
#include "support.h"

namespace bitsieve {
namespace {

using Runs = std::vector<Interval>;

bool holds(const Runs& runs, u128 value) {
  const auto run = std::ranges::lower_bound(runs, value, {}, &Interval::last);
  return run != runs.end() && run->first <= value;
}

// The values for which `keep(in a, in b)` holds, by testing each place where either changes.
template <class Keep>
Runs combined(const Runs& a, const Runs& b, Keep keep) {
  std::vector<u128> edges = {0};
  for (const Runs* runs : {&a, &b}) {
    for (const Interval& run : *runs) edges.insert(edges.end(), {run.first, run.last + 1});
  }
  std::ranges::sort(edges);
  Runs result;
  bool inside = false;
  for (const u128 edge : edges) {
    if (keep(holds(a, edge), holds(b, edge)) == inside) continue;
    inside = !inside;
    if (inside) result.push_back({edge, kMaxU128});
    if (!inside) result.back().last = edge - 1;
  }
  return result;
}

class RangesTest : public testing::TestWithParam<int> {
 protected:
  u128 below(unsigned bits) { return join_halves(random_(), random_()) >> (128 - bits); }

  // Stretches of lone values, runs and dense values, which lie across the ends of the words.
  Runs mixture(size_t most) {
    Runs runs;
    const u128 centre =
        std::array<u128, 4>{0, u128{1} << 32, u128{1} << 64, kMaxU128}.at(GetParam() % 4);
    u128 at = centre - std::min(centre, below(8 + GetParam() % 3 * 9));
    const unsigned widest = std::array{20, 50, 116}.at(GetParam() / 4 % 3);
    if (centre == kMaxU128) at -= below(widest + 10);
    for (bool wrapped = false; runs.size() < most && !wrapped;) {
      const unsigned gap_bits = 1 + random_() % (random_() % 2 == 0 ? 4 : widest);
      const unsigned run_bits = random_() % 3 == 0 ? 1 + random_() % gap_bits : 0;
      for (u64 left = 1 + random_() % (u64{2} << random_() % 14); left != 0 && !wrapped; --left) {
        const u128 last = at + std::min(kMaxU128 - at, run_bits == 0 ? 0 : below(run_bits));
        runs.push_back({at, last});
        at = last + 2 + below(gap_bits);
        wrapped = at <= last;
      }
    }
    if (centre == kMaxU128 && runs.back().last < kMaxU128 - 9)
      runs.push_back({kMaxU128 - random_() % 3, kMaxU128});
    return runs;
  }

  static std::string text_of(u128 value) { return value_text(KeyRule::uuid, value); }

  Input listed(const Runs& runs) {
    std::string text;
    for (const Interval& run : runs) text += interval_text(KeyRule::uuid, run) + "\n";
    write_file(dir_ / "in", text);
    return {.files = {dir_ / "in"}};
  }

  void make(const char* name, const Runs& runs) {
    Builder builder(dir_ / name, Ranges{}, {.key = KeyRule::uuid});
    builder.add(listed(runs));
    builder.commit();
  }

  static std::vector<u128> near(const Runs& runs) {
    std::vector<u128> values = {0, kMaxU128};
    for (const auto& [first, last] : runs)
      values.insert(values.end(), {first - 1, first, first + (last - first) / 2, last, last + 1});
    return values;
  }

  void expect_file(const char* name, const Runs& runs) {
    verify(dir_ / name);
    const Filter filter = Filter::open(dir_ / name);
    Runs found;
    for_each_run(filter, [&](Value first, Value last) {
      found.push_back({join_halves(first.high, first.low), join_halves(last.high, last.low)});
      return true;
    });
    ASSERT_TRUE(found == runs) << name;
    const std::vector<u128> values = near(runs);
    std::vector<std::string> texts(values.size());
    std::ranges::transform(values, texts.begin(), text_of);
    for (size_t i = 0; i < 20; ++i) {
      const size_t some = random_() % values.size();
      ASSERT_EQ(filter.contains(texts[some]), holds(runs, values[some]));
    }
    const std::vector<u8> hits = answers(filter, texts);
    for (size_t i = 0; i < values.size(); ++i)
      ASSERT_EQ(hits[i] != 0, holds(runs, values[i])) << texts[i];
    EXPECT_EQ(filter.info().keys.decimal, size_of(runs));
  }

  static std::string size_of(const Runs& runs) {
    WideCount count;
    for (const Interval& run : runs) count.add(run);
    return count.count().decimal;
  }

  std::mt19937_64 random_{static_cast<u64>(GetParam())};
  Scratch dir_;
};

TEST_P(RangesTest, ABlockListAnswersAlikeOnceMostLookupsSkipTheSearch) {
  const u128 start = below(1 + GetParam() * 11 % 127);
  Runs runs;
  for (u128 at = start; runs.size() < 3000; at = runs.back().last + 2 + below(20))
    runs.push_back({at, at + random_() % 2 * below(8)});
  if (GetParam() % 2 == 0) runs.push_back({start + (u128{1} << 64) - 5, start + (u128{1} << 70)});
  make("a", runs);
  expect_file("a", runs);
}

TEST_P(RangesTest, EveryKernelFindsWhatWasPacked) {
  const Runs runs = mixture(30'000);
  std::vector<u8> pages;
  std::vector<u128> firsts;
  PagePacker packer([&](const u8* page) {
    pages.insert(pages.end(), page, page + kPageBytes);
    firsts.push_back(u128{block_at(page, 0).first});
  });
  for (const Interval& run : runs) packer.append(run);
  packer.flush();
  pages.resize(pages.size() + kPageBytes, 0xff);
  for (const u128 value : near(runs)) {
    const auto number = static_cast<u32>(
        std::max<i64>(0, std::ranges::upper_bound(firsts, value) - firsts.begin() - 1));
    for (const Kernels* target : supported_kernels()) {
      bool hit = false;
      ASSERT_EQ(ranges_kernels(*target).test(pages.data(), &number, {&value, 1}, &hit, nullptr),
                1U);
      ASSERT_EQ(hit, holds(runs, value)) << target->name << " " << text_of(value);
    }
  }
}

TEST_P(RangesTest, MergesComparesAndChangesAsItsModel) {
  Runs a = mixture(12'000);
  Runs b = mixture(12'000);
  // They share some lone values too.
  Runs some;
  for (size_t i = 0; i < a.size(); i += 1 + random_() % 9) some.push_back(a[i]);
  b = combined(b, some, std::logical_or());
  make("a", a);
  make("b", b);
  expect_file("a", a);
  const Runs both = combined(a, b, std::logical_and());
  const Runs only_a = combined(a, b, std::greater());
  for (const auto& [op, runs] : {std::pair(MergeOp::unite, combined(a, b, std::logical_or())),
                                 {MergeOp::intersect, both},
                                 {MergeOp::subtract, only_a},
                                 {MergeOp::exclusive_or, combined(a, b, std::not_equal_to())}}) {
    merge(dir_ / "m", {dir_ / "a", dir_ / "b"}, {.op = op});
    expect_file("m", runs);
  }
  const Comparison sizes = compare(dir_ / "a", dir_ / "b");
  EXPECT_EQ(sizes.both.decimal, size_of(both));
  EXPECT_EQ(sizes.only_a.decimal, size_of(only_a));

  Writer writer = Writer::open(dir_ / "a");
  for (int round = 0; round < 4; ++round) {
    const size_t from = random_() % b.size();
    const Runs change(
        b.begin() + static_cast<i64>(from),
        b.begin() + static_cast<i64>(std::min<size_t>(b.size(), from + (u64{1} << 4 * round))));
    Input input = listed(change);
    input.skip_bad = true;
    round % 2 == 0 ? writer.add(input) : writer.remove(input);
    a = round % 2 == 0 ? combined(a, change, std::logical_or())
                       : combined(a, change, std::greater());
    expect_file("a", a);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RangesTest, testing::Range(0, 12));

std::vector<u64> random_values(u64 count, unsigned bits, u64 seed = 0) {
  std::vector<u64> values = sequence(seed << 40, count);
  for (u64& value : values) value = mix(mix(value)) >> (64 - bits);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

TEST(Ranges, EveryKernelDecodesValues) {
  for (unsigned bits = 12; bits < 62; ++bits) {
    const std::vector<u64> values = random_values(300, bits);
    std::vector<u8> page(2 * kPageBytes);
    PagePacker packer([&](const u8* packed) { std::memcpy(page.data(), packed, kPageBytes); });
    for (const u64 value : values) packer.append({value, value});
    packer.flush();
    const Block block = block_at(page.data(), 0);
    ASSERT_EQ(u32{block.numbers}, values.size());
    for (const Kernels* target : supported_kernels()) {
      std::vector<u32> places(kPageBits + 64);
      std::vector<i64> members(values.size() + 8);
      ASSERT_TRUE(ranges_kernels(*target).decode(page.data(), block, static_cast<i64>(values[0]),
                                                 places.data(), members.data()));
      ASSERT_TRUE(std::equal(values.begin(), values.end(), members.begin()))
          << target->name << bits;
    }
  }
}

TEST(Ranges, EveryKernelCountsCommonValues) {
  for (u64 size = 0; size < 300; size += 7) {
    std::array<std::vector<i64>, 2> lists;
    for (u64 side = 0; side < 2; ++side) {
      for (const u64 value : random_values(size * (1 + 2 * side), 9, side))
        lists.at(side).push_back(static_cast<i64>(value));
    }
    const auto common = std::ranges::count_if(
        lists[0], [&](i64 value) { return std::ranges::binary_search(lists[1], value - 5); });
    for (const Kernels* target : supported_kernels())
      ASSERT_EQ(ranges_kernels(*target).count_common(lists[0], -5, lists[1]), common);
  }
}

TEST(Ranges, IsCloseToTheLimitAndCountsWhatTwoShare) {
  const Scratch dir;
  for (const unsigned bits : {26, 32, 40, 64}) {
    const std::vector<u64> a = random_values(300'000, bits);
    std::vector<u64> b = random_values(100'000, bits, 1);
    b.insert(b.end(), a.begin() + 1000, a.begin() + 5000);
    const Info info = build(dir / "a", a, Ranges{});
    const double limit = 300'000 * (bits - std::log2(300'000) + std::numbers::log2e) / 8;
    EXPECT_LT(info.file_bytes, 1.15 * limit);
    EXPECT_NEAR(info.limit_bytes.value_or(0), limit, limit / 100);
    build(dir / "b", b, Ranges{});
    std::ranges::sort(b);
    EXPECT_EQ(compare(dir / "a", dir / "b").both, std::ranges::count_if(a, [&](u64 value) {
                return std::ranges::binary_search(b, value);
              }));
  }
}

TEST(Ranges, ClustersCostWhatTheyWouldAlone) {
  std::vector<u64> values;
  for (const u64 start : random_values(1000, 60)) {
    for (const u64 offset : random_values(300, 16, start >> 40)) values.push_back(start + offset);
  }
  const Scratch dir;
  EXPECT_LT(build(dir / "f", values, Ranges{}).file_bytes, values.size() * 12 / 8);
}

TEST(Ranges, AnAddCopiesTheOtherPagesAndLeavesNoneNearlyEmpty) {
  const Scratch dir;
  const Info before = build(dir / "f", random_values(100'000, 40), Ranges{});
  const std::string bytes = read_file(dir / "f");
  Writer writer = Writer::open(dir / "f");
  for (u64 value = 1; value <= 50; ++value) writer.add(value * 1000);
  const std::string after = read_file(dir / "f");
  EXPECT_EQ(after.size(), bytes.size() + kPageBytes);
  EXPECT_EQ(after.substr(4 * kPageBytes, bytes.size() - 4 * kPageBytes),
            bytes.substr(3 * kPageBytes, bytes.size() - 4 * kPageBytes));
  EXPECT_EQ(writer.info().keys, before.keys.value + 50);
  EXPECT_EQ(error_of([&] { writer.remove(std::vector<u64>{0, 1}); }), ErrorCode::bad_key);
  EXPECT_TRUE(Filter::open(dir / "f").contains(0));
}

TEST(Ranges, GroupsLookupsWhenLargerThanTheBudget) {
  const Scratch dir;
  std::vector<u64> held = sequence(1, 6'400'000);
  for (u64& value : held) value = mix(value);
  EXPECT_GT(build(dir / "f", held, Ranges{}).file_bytes, kMinMemory);
  held.resize(500'000);
  for (size_t i = 0; i < held.size(); i += 2) ++held[i];
  const std::vector<u8> hits =
      answers(Filter::open(dir / "f", {.resources = {.memory = kMinMemory}}), held);
  for (u64 i = 0; i < hits.size(); ++i) ASSERT_EQ(hits[i], i % 2) << i;
}

}  // namespace
}  // namespace bitsieve
