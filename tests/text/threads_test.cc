#include "support.h"

namespace bitsieve {
namespace {

TEST(Threads, RunEveryJobOnFilesAsOneThreadDoes) {
  const Scratch dir;
  std::string text;
  for (u64 i = 0; i < 400'000; ++i) text += std::to_string(i * i % 1'000'003) + "\n";
  write_file(dir / "in", text);
  const Input input{.files = {dir / "in"}};
  const auto run = [&](unsigned threads) {
    const Resources resources{.threads = threads};
    std::string all;
    const Sink out = [&](std::string_view piece) { all += piece; };
    for (const Shape& shape : std::vector<Shape>{Bloom{}, Classic{}, Ranges{}, Tally{}}) {
      Builder builder(dir / "f", shape, {.key = KeyRule::integer, .threads = threads});
      builder.add(input);
      builder.commit();
      merge(dir / "m", {dir / "f", dir / "f"}, {.resources = resources});
      all += read_file(dir / "m");
      Filter::open(dir / "m", {.resources = resources}).query(input, {}, out);
    }
    list(Filter::open(dir / "m", {.resources = resources}), {}, out);
    all += top(input, 1, KeyRule::text, resources).keys.front().key;
    fs::remove(dir / "f");
    create(dir / "f", Bloom{.fpr = 1e-10});
    Writer::open(dir / "f", resources).dedup(input, out);
    return all;
  };
  EXPECT_TRUE(run(4) == run(1));
}

}  // namespace

}  // namespace bitsieve
