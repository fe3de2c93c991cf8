#include "kinds/conformance.h"

namespace bitsieve {
namespace {

class Answers : public Conformance {
 protected:
  // How many of the keys that it was not given a file may pass.
  static double allowance(const fs::path& file, u64 asked) {
    return is_exact(GetParam()) ? 0 : binomial_bound(inspect(file).fpr_target, asked);
  }
};

TEST_P(Answers, HoldItsKeysAndFewOthers) {
  EXPECT_EQ(parse_kind(to_string(GetParam())), GetParam());
  for (const u64 count : {u64{1}, u64{777}, u64{150'000}}) {
    const Info info = build(file_, sequence(0, count), shape(), kIntegerKeys);
    EXPECT_TRUE(info.kind == GetParam() && info.keys == count) << count;
    EXPECT_EQ(verify(file_).unchecked_pages, 0U);
    const Filter filter = Filter::open(file_);
    EXPECT_TRUE(filter.contains(0) && filter.contains(std::to_string(count - 1)));
    // The second time, the pages have been checked.
    for (int round = 0; round < 2; ++round)
      EXPECT_EQ(count_hits(filter, sequence(0, count)), count);
    EXPECT_LE(count_hits(filter, sequence(count, 100'000)), allowance(file_, 100'000));
  }
}

TEST_P(Answers, AreNoneForAnEmptySet) {
  build(file_, sequence(0, 0), shape(), {.key = KeyRule::integer, .min_keys = 0});
  EXPECT_EQ(count_hits(Filter::open(file_), sequence(0, 100'000)), 0U);
}

TEST_P(Answers, LeaveOutTheExceptions) {
  write_file(dir_ / "except", "5\n70..79\n");
  build(file_, sequence(0, 100), shape(),
        {.key = KeyRule::integer, .except = Input{.files = {dir_ / "except"}}});
  const Filter filter = Filter::open(file_);
  EXPECT_EQ(count_hits(filter, sequence(0, 100)), 89U);
  EXPECT_FALSE(filter.contains(5) || filter.contains(79));
}

TEST_P(Answers, HaveTheSameBytesInAnyOrderAndBudget) {
  std::vector<u64> keys = sequence(0, 300'000);
  build(file_, keys, shape(), {.key = KeyRule::integer, .threads = 1, .memory = kMinMemory});
  std::ranges::reverse(keys);
  build(dir_ / "other", keys, shape(), {.key = KeyRule::integer, .threads = 3, .memory = kGiB});
  EXPECT_TRUE(read_file(file_) == read_file(dir_ / "other"));
}

TEST_P(Answers, SurviveAMergeUnlessItIsRefused) {
  build(dir_ / "a", sequence(0, 3000), shape(6000), kIntegerKeys);
  build(dir_ / "b", sequence(2000, 1000), shape(6000), kIntegerKeys);
  for (const auto& [op, first, count] : {std::tuple(MergeOp::unite, 0U, 3000U),
                                         {MergeOp::intersect, 2000, 1000},
                                         {MergeOp::subtract, 0, 2000},
                                         {MergeOp::exclusive_or, 0, 2000}}) {
    const MergeOptions options{op};
    if (const auto error = error_of([&] { merge(file_, {dir_ / "a", dir_ / "b"}, options); })) {
      EXPECT_TRUE(error == ErrorCode::refused && !is_exact(GetParam()));
      continue;
    }
    const Filter filter = Filter::open(file_);
    EXPECT_EQ(count_hits(filter, sequence(first, count)), count);
    EXPECT_LE(count_hits(filter, sequence(0, 6000)) - count, allowance(file_, 6000));
  }
}

TEST_P(Answers, ChangeAsItsFactsSayOrNotAtAll) {
  build(file_, sequence(0, 10), shape(100), kIntegerKeys);
  const auto attempt = [&](bool can, auto call) {
    const std::string before = read_file(file_);
    EXPECT_EQ(error_of(call), can ? std::nullopt : std::optional(ErrorCode::refused));
    EXPECT_TRUE(can || read_file(file_) == before);
  };
  const bool adds = facts().in_place || facts().exact;
  attempt(adds, [&] { Writer::open(file_).add(50); });
  attempt(facts().removes, [&] { Writer::open(file_).remove(3); });
  const Filter filter = Filter::open(file_);
  EXPECT_EQ(filter.contains(50), adds);
  EXPECT_EQ(filter.contains(3), !facts().removes);
  attempt(is_exact(GetParam()), [&] { list(filter, {}, [](std::string_view) {}); });
  attempt(is_exact(GetParam()) && facts().counts_repeats,
          [&] { list(filter, {parse_times("2")}, [](std::string_view) {}); });
}

INSTANTIATE_TEST_SUITE_P(Conformance, Answers, testing::ValuesIn(kinds()), kind_name);

class LargerThanTheBudget : public Conformance {};

TEST_P(LargerThanTheBudget, AnswersAndChangesAsWithAmpleMemory) {
  const Resources tight{.memory = kMinMemory};
  std::vector<u64> keys = sequence(0, 300'000);
  for (u64& key : keys) key = key * 2654435761 % 400'000'000;
  const std::span<const u64> all(keys);
  const Shape large =
      is_exact(GetParam()) ? shape() : shape(facts().counts_repeats ? 4'000'000 : 15'000'000);
  EXPECT_GT(build(dir_ / "tight", all.first(100'000), large, kIntegerKeys).file_bytes, kMinMemory);
  fs::copy_file(dir_ / "tight", dir_ / "ample");
  Writer::open(dir_ / "tight", tight).add(all.subspan(50'000, 150'000));
  Writer::open(dir_ / "ample").add(all.subspan(50'000, 150'000));
  EXPECT_TRUE(read_file(dir_ / "tight") == read_file(dir_ / "ample"));
  const std::vector<u8> grouped = answers(Filter::open(dir_ / "tight", {.resources = tight}), keys);
  EXPECT_TRUE(grouped ==
              answers(Filter::open(dir_ / "ample", {.resources = {.threads = 2}}), keys));
  EXPECT_EQ(std::accumulate(grouped.begin(), grouped.end(), 0), 200'000);
}

INSTANTIATE_TEST_SUITE_P(Conformance, LargerThanTheBudget, testing::ValuesIn(kinds_in_place()),
                         kind_name);

}  // namespace

}  // namespace bitsieve
