#include <sys/wait.h>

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

template <class Holds>
bool soon(Holds holds) {
  for (int wait = 0; wait < 30'000 && !holds(); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return holds();
}

TEST(Threads, FollowSwapsDuringSingleLookupsAndFreeTheOldFiles) {
  const Scratch dir;
  build(dir / "f", sequence(0, 1000), Bloom{.fpr = 1e-9}, kIntegerKeys);
  const Filter filter = Filter::open(dir / "f", {.follow = true});
  std::atomic<u64> missing = 0;
  const auto read = [&](const std::stop_token& stop) {
    for (u64 key = 0; !stop.stop_requested(); ++key) missing += filter.contains(key % 1000) ? 0 : 1;
  };
  const std::array readers = {std::jthread(read), std::jthread(read)};
  for (u64 size = 2000; size <= 30'000; size += 1000) {
    build(dir / "f", sequence(0, size), size % 3 == 0 ? Shape(Bitmap{}) : Bloom{.fpr = 1e-9},
          kIntegerKeys);
    EXPECT_TRUE(soon([&] { return filter.contains(size - 1); }));
  }
  EXPECT_EQ(missing, 0U);
  EXPECT_TRUE(soon([&] {
    return read_file("/proc/self/maps").find((dir / "f").native() + " (deleted)") ==
           std::string::npos;
  }));
}

TEST(Following, SaysOnceThatASwapWasRejectedAndOnTheThreadThatLooksUp) {
  const Scratch dir;
  build(dir / "f", sequence(1, 1), Bloom{}, kIntegerKeys);
  std::vector<std::thread::id> told;
  const Filter filter = Filter::open(
      dir / "f", {true, [&](const Error&) { told.push_back(std::this_thread::get_id()); }});
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(filter.contains(1));
  build(dir / "new", sequence(2, 1), Bloom{}, kIntegerKeys);
  std::string damaged = read_file(dir / "new");
  damaged.back() ^= 1;
  write_file(dir / "bad", damaged);
  fs::rename(dir / "bad", dir / "f");
  ASSERT_TRUE(soon([&] { return filter.rejection().has_value(); }));
  EXPECT_EQ(filter.rejection()->code(), ErrorCode::damaged);
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(filter.contains(1));
  EXPECT_EQ(told, std::vector{std::this_thread::get_id()});
  fs::rename(dir / "new", dir / "f");
  filter.refresh();
  EXPECT_FALSE(filter.rejection());
  EXPECT_TRUE(filter.contains(2));
}

TEST(Following, GoesOnInAChildOfFork) {
  const Scratch dir;
  build(dir / "f", sequence(1, 1));
  std::optional filter = Filter::open(dir / "f", {.follow = true});
  const Filter by_hand = Filter::open(dir / "f", {.follow = true, .in_background = false});
  const pid_t child = ::fork();
  if (child == 0) {
    const bool moved = soon([&] { return filter->contains(2); });
    filter.reset();
    ::_exit(moved ? 0 : 1);
  }
  build(dir / "f", sequence(2, 1));
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_FALSE(by_hand.contains(2));
  by_hand.refresh();
  EXPECT_TRUE(by_hand.contains(2));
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
