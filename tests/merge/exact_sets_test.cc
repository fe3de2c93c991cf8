// Every operation of the exact kinds, mirrored in std::map.
#include <map>
#include <random>

#include "base/message.h"
#include "support.h"

namespace bitsieve {
namespace {

using Number = __int128_t;
using Model = std::map<Number, int>;  // How often each value came.

constexpr Number kLeast = INT64_MIN;
constexpr Number kMost = UINT64_MAX;

std::string text_of(Number n) {
  return n < 0 ? "-" + decimal(-n) : decimal(n);
}

class ExactSets : public testing::TestWithParam<int> {
 protected:
  struct Set {
    fs::path file;
    Kind kind;
    Model model;
  };

  // Near the edges of words and pages around this seed's centre.
  Number draw() {
    const Number centre =
        std::array<Number, 6>{0, Number{1} << 32, kLeast, kMost, Number{1} << 63, 1 << 20}.at(
            GetParam() % 6);
    const Number unit = std::array{64, 16384, 32768}.at(random_() % 3);
    return std::clamp(
        centre + unit * (static_cast<int>(random_() % 9) - 4) + static_cast<int>(random_() % 7) - 3,
        kLeast, kMost);
  }

  template <class Target>
  void add_some(Target& target, Model& model) {
    for (u64 left = 1 + random_() % 60; left != 0; --left) {
      const Number first = draw();
      const Number last = random_() % 8 == 0 ? std::min(kMost, first + random_() % 200) : first;
      if (first != last) {
        target.add_range(text_of(first), text_of(last));
      } else if (first < 0) {
        target.add(static_cast<i64>(first));
      } else {
        target.add(static_cast<u64>(first));
      }
      for (Number n = first; n <= last; ++n) ++model[n];
    }
  }

  Set make(const std::string& name) {
    const size_t pick = random_() % 3;
    const Shape shape = std::array<Shape, 3>{Bitmap{}, Tally{}, Ranges{}}.at(pick);
    Set set{dir_ / name, std::array{Kind::bitmap, Kind::tally, Kind::ranges}.at(pick), {}};
    if (random_() % 4 == 0) {
      create(set.file, shape);
    } else {
      Builder builder(set.file, shape);
      add_some(builder, set.model);
      builder.commit();
    }
    if (set.kind == Kind::ranges || random_() % 2 == 0) return set;
    Writer writer = Writer::open(set.file);
    add_some(writer, set.model);
    for (int i = 0; i < 5 && set.kind == Kind::bitmap; ++i) {
      const Number n = draw();
      EXPECT_EQ(error_of([&] { writer.remove(text_of(n)); }).has_value(), set.model.erase(n) == 0);
    }
    return set;
  }

  static void expect_listed(const Filter& filter, const Model& model, const Times& times) {
    std::string expected;
    for (const auto& [n, count] : model) {
      if (count == 1 ? times.once : count == 2 ? times.twice : times.many)
        expected += text_of(n) + "\n";
    }
    std::string listed;
    list(filter, {times}, [&](std::string_view text) { listed += text; });
    EXPECT_EQ(listed, expected);
    std::string visited;
    const auto number = [](Value value) {
      return static_cast<Number>(join_halves(value.high, value.low));
    };
    for_each_run(
        filter,
        [&](Value first, Value last) {
          for (Number n = number(first); n <= number(last); ++n) visited += text_of(n) + "\n";
          return true;
        },
        times);
    EXPECT_EQ(visited, expected);
  }

  void expect_holds(const fs::path& file, const Model& model) {
    EXPECT_EQ(verify(file).unchecked_pages, 0U);
    const Filter filter = Filter::open(file);
    EXPECT_EQ(filter.info().keys, model.size());
    expect_listed(filter, model, {});
    for (const char* times : {"1", "2", "many", "1-2"}) {
      if (filter.kind() == Kind::tally) expect_listed(filter, model, parse_times(times));
    }
    for (int i = 0; i < 100; ++i) {
      const Number n = draw();
      // With the same 64 bits and the other sign, it is another value.
      for (const Number value : {n, n < 0 ? n + kMost + 1 : n > INT64_MAX ? n - kMost - 1 : n}) {
        const Key key = value < 0 ? Key(static_cast<i64>(value)) : Key(static_cast<u64>(value));
        ASSERT_EQ(filter.contains(key), model.contains(value)) << text_of(value);
      }
    }
  }

  Scratch dir_;
  std::mt19937_64 random_{static_cast<u64>(GetParam())};
};

Model combine(MergeOp op, const Model& a, const Model& b) {
  Model result;
  for (const Model* side : {&a, &b}) {
    for (const auto& entry : *side) {
      const int x = a.contains(entry.first) ? a.at(entry.first) : 0;
      const int y = b.contains(entry.first) ? b.at(entry.first) : 0;
      const int count =
          std::array{x + y, std::min(x, y), y == 0 ? x : 0, x == 0 || y == 0 ? 1 : 0}.at(
              static_cast<size_t>(op));
      if (count != 0) result[entry.first] = count;
    }
  }
  return result;
}

TEST_P(ExactSets, BehaveAsAMapDoes) {
  const std::array sets = {make("a"), make("b"), make("c")};
  for (const Set& set : sets) expect_holds(set.file, set.model);
  const auto& [a, b, c] = sets;
  for (const MergeOp op :
       {MergeOp::unite, MergeOp::intersect, MergeOp::subtract, MergeOp::exclusive_or}) {
    merge(dir_ / "m", {a.file, b.file}, {op});
    expect_holds(dir_ / "m", combine(op, a.model, b.model));
    merge(dir_ / "m", {a.file, b.file, c.file}, {op});
    expect_holds(dir_ / "m", combine(op, combine(op, a.model, b.model), c.model));
  }
  for (const Comparison& result :
       {compare(a.file, b.file), compare(Filter::open(a.file), Filter::open(b.file))}) {
    EXPECT_TRUE(result.exact && result.a == a.model.size() && result.b == b.model.size());
    EXPECT_EQ(result.either, combine(MergeOp::unite, a.model, b.model).size());
    EXPECT_EQ(result.both, combine(MergeOp::intersect, a.model, b.model).size());
    EXPECT_EQ(result.only_a, combine(MergeOp::subtract, a.model, b.model).size());
    EXPECT_EQ(result.only_b, combine(MergeOp::subtract, b.model, a.model).size());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, ExactSets, testing::Range(0, 72));

TEST(ExactSetsFarApart, MergeIntoRanges) {
  const Scratch dir;
  build(dir / "a", std::vector<i64>{-5, 3}, Bitmap{});
  build(dir / "b", std::vector<u64>{kMaxU64}, Bitmap{});
  EXPECT_EQ(merge(dir / "m", {dir / "a", dir / "b"}).kind, Kind::ranges);
  EXPECT_EQ(answers(Filter::open(dir / "m"),
                    std::vector<std::string>{"-5", "-1", "18446744073709551615"}),
            (std::vector<u8>{1, 0, 1}));
}

}  // namespace

}  // namespace bitsieve
