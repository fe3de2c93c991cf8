#include "support.h"

namespace bitsieve {
namespace {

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

TEST(Builder, TakesRangesOfValuesAsTheirTextIsTaken) {
  const Scratch dir;
  const auto add_range = [&](KeyRule rule, Key first, Key last) {
    Builder builder(dir / to_string(rule), Ranges{}, {.key = rule});
    builder.add_range(first, last);
    return builder.commit().keys;
  };
  EXPECT_EQ(add_range(KeyRule::integer, -2, "0x10"), 19);
  EXPECT_EQ(add_range(KeyRule::integer, 7, 7), 1);
  EXPECT_EQ(add_range(KeyRule::ip, "::", "::1:0:0:0"), (u64{1} << 48) - (u64{1} << 32) + 1);
  EXPECT_EQ(error_of([&] { add_range(KeyRule::integer, 3, 2); }), ErrorCode::bad_key);
  EXPECT_EQ(error_of([&] { add_range(KeyRule::ip, "10.0.0.1", "1::"); }), ErrorCode::bad_key);
  EXPECT_EQ(error_of([&] { Builder(dir / "f").add_range(1, 2); }), ErrorCode::invalid_argument);
}

}  // namespace

}  // namespace bitsieve
