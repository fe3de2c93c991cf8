// Single lookups take ways of their own, which must answer as a batch does. This file is also
// compiled for the processor at hand, since part of a lookup is compiled into its caller.
#include "support.h"

namespace bitsieve {
namespace {

template <class T>
void expect_as_batch(const fs::path& file, const Filter& filter, const std::vector<T>& keys) {
  const std::vector<u8> wanted = answers(Filter::open(file), keys);
  // The first round checks the pages.
  for (int round = 0; round < 2; ++round) {
    for (size_t i = 0; i < keys.size(); ++i)
      ASSERT_EQ(filter.contains(keys[i]), wanted[i] != 0) << keys[i];
  }
}

std::vector<u64> thirds(u64 first, u64 count) {
  std::vector<u64> keys = sequence(first, count);
  for (u64& key : keys) key *= 3;
  return keys;
}

TEST(OneKey, AnswersAsABatchWhileTheFileGrows) {
  const std::vector<Shape> shapes = {Bloom{.fpr = 0.05},
                                     Bloom{},
                                     Bloom{.capacity = 20'000},
                                     Bloom{.fpr = 1e-9},
                                     Static{.fpr = 0.05},
                                     Bitmap{},
                                     Tally{}};
  for (const Shape& shape : shapes) {
    for (const int variant : {0, 1, 2}) {
      const Scratch dir;
      BuildOptions options = kIntegerKeys;
      write_file(dir / "except", "30\n31\n-6\n");
      if (variant == 2) options.except = Input{.files = {dir / "except"}};
      const Info info = build(dir / "f", thirds(0, 20'000), shape, options);
      const Filter filter = Filter::open(dir / "f", {.follow = variant == 1});
      expect_as_batch(dir / "f", filter, sequence(0, 100'000));
      if (!facts_of(info.kind).in_place) continue;
      Writer::open(dir / "f").add(thirds(20'000, 30'000));
      Writer::open(dir / "f").add(-5);
      EXPECT_GT(filter.info().segments.size(), 1U);
      expect_as_batch(dir / "f", filter, sequence(0, 200'000));
      expect_as_batch(dir / "f", filter, sequence(kMaxU64 - 9, 10));
      expect_as_batch(dir / "f", filter, std::vector<i64>{-5, -6, -7});
    }
  }
}

TEST(OneKey, TakesABitmapThatReachesBelowZero) {
  const Scratch dir;
  build(dir / "f", std::vector<i64>{-40'000, -5, 0, 7, 40'000}, Bitmap{});
  const Filter filter = Filter::open(dir / "f");
  expect_as_batch(dir / "f", filter, std::vector<i64>{-40'000, -5, 0, 5, 7, 40'000, 70'000});
  expect_as_batch(dir / "f", filter, std::vector<u64>{0, 7, kMaxU64 - 4, kMaxU64 - 39'999});
}

TEST(OneKey, SpellsTextAsABatchDoes) {
  std::vector<std::string> keys;
  for (const char* start : {"", "AB", "ab", " Ab"}) {
    for (u64 n = 0; n < 500; ++n)
      keys.push_back(start + std::string(n % 300, 'C') + std::to_string(n));
  }
  for (const KeyRule rule : {KeyRule::text, KeyRule::bytes, KeyRule::fold, KeyRule::hex}) {
    const Scratch dir;
    write_file(dir / "except", "AB0\n7\n");
    build(dir / "f", std::span(keys).first(800), Bloom{},
          {.key = rule, .except = Input{.files = {dir / "except"}}});
    build(dir / "g", thirds(0, 9), Bloom{.capacity = 999}, {.key = rule});
    Writer writer = Writer::open(dir / "g");
    for (const std::string& key : std::span(keys).subspan(500, 800)) writer.add(key);
    EXPECT_EQ(count_hits(Filter::open(dir / "g"), std::span(keys).subspan(500, 800)), 800U);
    for (const char* name : {"f", "g"}) {
      expect_as_batch(dir / name, Filter::open(dir / name), keys);
      expect_as_batch(dir / name, Filter::open(dir / name), sequence(0, 30));
    }
  }
}

TEST(OneKey, NoticesAFileThatIsOverwritten) {
  const Scratch dir;
  build(dir / "f", sequence(0, 9), Bloom{}, kIntegerKeys);
  build(dir / "g", sequence(0, 9), Bloom{}, {.key = KeyRule::integer, .seed = 1});
  const Filter filter = Filter::open(dir / "f");
  expect_as_batch(dir / "f", filter, sequence(0, 20));
  const std::string other = read_file(dir / "g");
  std::fstream(dir / "f", std::ios::in | std::ios::out) << other;
  EXPECT_EQ(error_of([&] { return filter.contains(3); }), ErrorCode::damaged);
}

}  // namespace
}  // namespace bitsieve
