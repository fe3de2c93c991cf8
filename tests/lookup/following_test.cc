#include <atomic>
#include <thread>

#include "support.h"

namespace bitsieve {
namespace {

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
      Writer::open(dir / "f").add(Input{.files = {dir / "in"}});
      EXPECT_TRUE(filter.contains(added = key));
    }
    EXPECT_EQ(missing, 0U);
    EXPECT_FALSE(kept.contains(2));
    EXPECT_EQ(verify(dir / "kept").state, State::sealed);
  }
}

}  // namespace

}  // namespace bitsieve
