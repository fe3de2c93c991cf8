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
  std::ignore = compare(filter, filter);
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
  EXPECT_EQ(error_of([&] { return filter.contains("\xff"); }), ErrorCode::bad_key);
  EXPECT_EQ(error_of([&] { filter.contains(sequence(0, 2), {}); }), ErrorCode::invalid_argument);
  EXPECT_EQ(error_of([&] { Writer::open(dir / "f").add(" "); }), ErrorCode::bad_key);
}

}  // namespace

}  // namespace bitsieve
