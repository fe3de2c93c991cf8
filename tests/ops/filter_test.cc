#include <deque>
#include <random>
#include <set>

#include "support.h"

namespace bitsieve {
namespace {

TEST(Filter, AnIntegerIsOneKeyAtEveryWidthAndAsText) {
  for (const KeyRule rule : {KeyRule::integer, KeyRule::text, KeyRule::bytes, KeyRule::fold}) {
    const Scratch dir;
    Builder builder(dir / "f", Bloom{.fpr = 1e-9}, {.key = rule});
    builder.add(42);
    builder.add(Keys::integers(std::vector<std::int8_t>{-1}));
    builder.add("7");
    builder.commit();
    const Filter filter = Filter::open(dir / "f");
    EXPECT_TRUE(filter.contains("42") && filter.contains(u8{42}) && filter.contains(i64{-1}) &&
                filter.contains("-1") && filter.contains(7U));
    EXPECT_FALSE(filter.contains(kMaxU64) || filter.contains(255) || filter.contains(43));
    EXPECT_EQ(answers(filter, std::vector<i64>{-1, 1, 42}), (std::vector<u8>{1, 0, 1}));
    EXPECT_EQ(answers(filter, std::vector<u32>{0xffffffff, 7}), (std::vector<u8>{0, 1}));
  }
}

template <class T>
constexpr bool kCanBeAdded = requires(Builder builder, T keys) {
  builder.add(keys);
};

TEST(Filter, NeverTakesBytesOrCharactersForABatchOfIntegers) {
  static_assert(kCanBeAdded<std::vector<u16>> && !kCanBeAdded<std::array<u8, 32>> &&
                !kCanBeAdded<std::vector<std::int8_t>> && !kCanBeAdded<std::u16string> &&
                !kCanBeAdded<std::u32string> && !kCanBeAdded<std::wstring> &&
                !kCanBeAdded<char8_t>);
  const Scratch dir;
  Builder builder(dir / "f", Bloom{.fpr = 1e-9}, {.key = KeyRule::bytes});
  builder.add(u8"abc");
  builder.add(Key::bytes(std::array<u8, 3>{'x', 0, 'y'}));
  EXPECT_EQ(builder.commit().keys, 2);
  const Filter filter = Filter::open(dir / "f");
  EXPECT_TRUE(filter.contains("abc") && filter.contains(std::string_view("x\0y", 3)));
}

TEST(Filter, KeepsItsIdentityThroughChangesButNotThroughAReplacement) {
  const Scratch dir;
  for (const Shape& shape : std::vector<Shape>{Bloom{999}, Bitmap{}}) {
    std::set<std::string> identities;
    // Inodes are reused, since no file stays open.
    for (u64 key = 0; key < 6; ++key) {
      build(dir / "f", sequence(key, 1), shape, kIntegerKeys);
      const std::string identity = Filter::open(dir / "f").identity();
      EXPECT_TRUE(identities.insert(identity).second);
      Writer writer = Writer::open(dir / "f");
      writer.add(100'000);
      EXPECT_EQ(Filter::open(dir / "f").identity(), identity);
      writer.close();
      EXPECT_EQ(Filter::open(dir / "f").identity(), identity);
    }
  }
}

// Whether all the mappings of the file read only the page that a fault asks for.
bool reads_single_pages(const fs::path& file) {
  std::ifstream maps("/proc/self/smaps");
  bool ours = false;
  unsigned others = 0;
  for (std::string line; std::getline(maps, line);) {
    if (line.ends_with(file.native())) ours = line.find(" 00000000 ") == std::string::npos;
    if (line.starts_with("VmFlags:") && std::exchange(ours, false))
      others += line.find(" rr") == std::string::npos || line.find(" hg") != std::string::npos;
  }
  return others == 0;
}

TEST(Filter, ReadsSinglePagesAgainAfterAScan) {
  const Scratch dir;
  build(dir / "f", sequence(0, 100'000), Bitmap{});
  const Filter filter = Filter::open(dir / "f");
  list(filter, {}, [&](std::string_view) { EXPECT_FALSE(reads_single_pages(dir / "f")); });
  EXPECT_TRUE(reads_single_pages(dir / "f"));
  compare(filter, filter);
  EXPECT_TRUE(reads_single_pages(dir / "f"));
}

TEST(Filter, AppliesTheStoredKeyRule) {
  const Scratch dir;
  build(dir / "f", std::vector<std::string>{" Chloe\u0301\n", "", "STRASSE"}, Bloom{.fpr = 1e-9},
        {.key = KeyRule::fold});
  const Filter filter = Filter::open(dir / "f");
  EXPECT_EQ(filter.info().keys, 2);
  EXPECT_EQ(
      answers(filter, std::vector<std::string_view>{" ", "chlo\u00e9", "chloe", "", "Stra\u00dfe"}),
      (std::vector<u8>{0, 1, 0, 0, 1}));
  const std::vector<std::int32_t> offsets = {0, 7, 8};
  EXPECT_EQ(answers(filter, Keys("strassex", std::span(offsets))), (std::vector<u8>{1, 0}));
  EXPECT_EQ(error_of([&] { filter.contains("\xff"); }), ErrorCode::bad_key);
  EXPECT_EQ(error_of([&] { filter.contains(sequence(0, 2), {}); }), ErrorCode::invalid_argument);
  EXPECT_EQ(error_of([&] { Writer::open(dir / "f").add(" "); }), ErrorCode::bad_key);
}

TEST(Builder, MakesNoFileWithoutACommitOrAfterAFailure) {
  const Scratch dir;
  Builder(dir / "f").add("never committed");
  Builder builder(dir / "f", Bloom{}, kIntegerKeys);
  EXPECT_EQ(error_of([&] { builder.add(std::vector<std::string>{"1", "x"}); }), ErrorCode::bad_key);
  EXPECT_EQ(error_of([&] { builder.commit(); }), ErrorCode::invalid_argument);
  EXPECT_TRUE(fs::is_empty(dir / ""));
}

TEST(Builder, TakesTheCallersOwnHashes) {
  const Scratch dir;
  const auto own = static_cast<Hash>(0x8123);
  build(dir / "a", sequence(0, 1000), Classic{}, {.hash = own});
  build(dir / "b", sequence(0, 1000), Classic{}, kIntegerKeys);
  EXPECT_EQ(inspect(dir / "a").hash, own);
  EXPECT_EQ(count_hits(Filter::open(dir / "a"), sequence(0, 1000)), 1000U);
  EXPECT_EQ(error_of([&] { merge(dir / "c", {dir / "a", dir / "b"}); }), ErrorCode::refused);
}

class LargerThanTheBudget : public testing::TestWithParam<Shape> {};

TEST_P(LargerThanTheBudget, AnswersAndChangesAsWithAmpleMemory) {
  const Scratch dir;
  const Resources tight{.memory = kMinMemory};
  std::vector<u64> keys = sequence(0, 300'000);
  for (u64& key : keys) key = key * 2654435761 % 400'000'000;
  const std::span<const u64> all(keys);
  EXPECT_GT(build(dir / "tight", all.first(100'000), GetParam(), kIntegerKeys).file_bytes,
            kMinMemory);
  fs::copy_file(dir / "tight", dir / "ample");
  Writer::open(dir / "tight", tight).add(all.subspan(50'000, 150'000));
  Writer::open(dir / "ample").add(all.subspan(50'000, 150'000));
  EXPECT_TRUE(read_file(dir / "tight") == read_file(dir / "ample"));
  const std::vector<u8> grouped = answers(Filter::open(dir / "tight", {.resources = tight}), keys);
  EXPECT_TRUE(grouped == answers(Filter::open(dir / "ample", {.resources = {.threads = 2}}), keys));
  EXPECT_EQ(std::accumulate(grouped.begin(), grouped.end(), 0), 200'000);
}

TEST(Filter, GroupsLookupsInRangesLargerThanTheBudget) {
  const Scratch dir;
  std::vector<u64> held = sequence(1, 1'200'000);
  for (u64& value : held) value *= 3;
  EXPECT_GT(build(dir / "f", held, Ranges{}).file_bytes, kMinMemory);
  const std::vector<u8> hits = answers(
      Filter::open(dir / "f", {.resources = {.memory = kMinMemory}}), sequence(0, 3'700'000));
  for (u64 n = 0; n < hits.size(); ++n)
    ASSERT_EQ(hits[n] != 0, n % 3 == 0 && n != 0 && n <= held.back()) << n;
}

INSTANTIATE_TEST_SUITE_P(Filter, LargerThanTheBudget,
                         testing::Values(Bloom{15'000'000}, Classic{15'000'000},
                                         Counting{4'000'000}, Bitmap{}, Tally{}));

TEST(Filter, GrowsOnceForAnAddThatComesInTheOrderOfItsPages) {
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

TEST(Slices, JoinToTheBytesOfOneBuild) {
  for (const u64 count : {u64{3}, u64{100'000}}) {
    const Scratch dir;
    write_file(dir / "except", "1\nnever\n");
    BuildOptions options{.except = Input{.files = {dir / "except"}}};
    const std::vector<u64> keys = sequence(0, count);
    std::vector<u64> hashes(count);
    hashes.resize(hash_keys(options, keys, hashes));
    std::vector<fs::path> files;
    std::deque<Slice> slices;
    u64 distinct = 0;
    u64 least = kMaxU64;
    for (u32 index = 0; index < 8; ++index) {
      Slice& slice = slices.emplace_back(files.emplace_back(dir / std::to_string(index)), Bloom{},
                                         options, index, 8);
      for (const u64& hash : hashes) {
        if (hash >> 61 == index) slice.add(std::vector{hash, hash});
      }
      distinct += slice.distinct_keys();
      least = std::min(least, slice.least_hash());
    }
    for (const bool salted : {true, false}) {
      for (Slice& slice : slices)
        slice.write(distinct, salted ? std::optional(least) : std::nullopt);
      EXPECT_EQ(join_slices(dir / "joined", {}, options, distinct, files).exceptions, 2U);
      if (!salted) options.seed = 0;
      build(dir / "whole", keys, Bloom{}, options);
      EXPECT_TRUE(read_file(dir / "joined") == read_file(dir / "whole"));
    }
    EXPECT_EQ(error_of([&] { join_slices(dir / "joined", {}, {}, count + 9000, files); }),
              ErrorCode::invalid_argument);
    EXPECT_EQ(
        error_of([&] { join_slices(dir / "joined", {}, {.min_keys = count}, distinct, files); }),
        ErrorCode::refused);
  }
  std::array<u64, 1> hash{};
  EXPECT_EQ(error_of([&] { hash_keys({}, Key("10.0.0.0/8").batch(), hash); }), ErrorCode::bad_key);
}

}  // namespace
}  // namespace bitsieve
