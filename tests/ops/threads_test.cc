// These also run under ThreadSanitizer.
#include <atomic>
#include <thread>

#include "support.h"

namespace bitsieve {
namespace {

class ThreadsAdding : public testing::TestWithParam<Shape> {};

TEST_P(ThreadsAdding, AreSeenByAReaderAtOnce) {
  constexpr u64 kEach = 80'000;
  const Scratch dir;
  create(dir / "f", GetParam(), kIntegerKeys);
  std::array writers = {Writer::open(dir / "f"), Writer::open(dir / "f")};
  const Filter filter = Filter::open(dir / "f");
  std::atomic<u64> missing = 0;
  {
    std::vector<std::jthread> threads;
    for (u64 t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        // Runs of tiny batches and of large ones, which take different locks.
        for (u64 at = 0, round = 0; at < kEach; ++round) {
          const std::vector<u64> keys =
              sequence(t * kEach + at, std::min(kEach - at, round % 64 < 60 ? 1 + t : 3000));
          writers.at(t % 2).add(keys);
          missing +=
              keys.size() - count_hits(filter, keys) + (filter.contains(keys.back()) ? 0 : 1);
          at += keys.size();
        }
      });
    }
  }
  EXPECT_EQ(missing, 0U);
  EXPECT_EQ(verify(dir / "f").state, State::writing);
  for (Writer& writer : writers) writer.close();
  EXPECT_EQ(verify(dir / "f").state, State::sealed);
  EXPECT_EQ(count_hits(Filter::open(dir / "f"), sequence(0, 4 * kEach)), 4 * kEach);
  EXPECT_NEAR(inspect(dir / "f").keys.approximate(), 4 * kEach, 50);
}

INSTANTIATE_TEST_SUITE_P(Threads, ThreadsAdding,
                         testing::Values(Bloom{}, Classic{400'000}, Counting{400'000}, Bitmap{},
                                         Tally{}));

TEST(Threads, FollowSwapsDuringLookups) {
  const Scratch dir;
  const std::vector<u64> always = sequence(0, 5000);
  build(dir / "f", always);
  const Filter filter = Filter::open(dir / "f", {.follow = true});
  std::atomic<u64> missing = 0;
  const auto read = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) missing += always.size() - count_hits(filter, always);
  };
  const std::array readers = {std::jthread(read), std::jthread(read)};
  for (u64 size = 10'000; size <= 50'000; size += 10'000) {
    build(dir / "f", sequence(0, size), Bloom{.fpr = 1e-9});
    for (int wait = 0; wait < 10'000 && filter.info().keys != size; ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_TRUE(filter.contains(size - 1));
  }
  EXPECT_EQ(missing, 0U);
}

TEST(Threads, SeeEachAddToARangesFileAtOnce) {
  for (const bool follow : {false, true}) {
    const Scratch dir;
    build(dir / "f", sequence(0, 1), Ranges{});
    fs::create_hard_link(dir / "f", dir / "kept");
    const Filter filter = Filter::open(dir / "f", {.follow = follow});
    const Filter kept = Filter::open(dir / "kept");
    std::atomic<u64> added = 0;
    std::atomic<u64> missing = 0;
    const auto read = [&](const std::stop_token& stop) {
      while (!stop.stop_requested()) missing += filter.contains(added.load()) ? 0 : 1;
    };
    const std::array readers = {std::jthread(read), std::jthread(read)};
    for (u64 key = 2; key < 100; key += 2) {
      write_file(dir / "in", std::to_string(key));
      rebuild_ranges(dir / "f", {.files = {dir / "in"}}, false);
      EXPECT_TRUE(filter.contains(added = key));
    }
    EXPECT_EQ(missing, 0U);
    EXPECT_FALSE(kept.contains(2));
    EXPECT_EQ(verify(dir / "kept").state, State::sealed);
  }
}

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
