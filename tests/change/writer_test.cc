#include <random>

#include "support.h"

namespace bitsieve {
namespace {

TEST(Writer, GrowsOnceForAnAddThatComesInTheOrderOfItsPages) {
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

TEST(AddNew, SaysYesForTheFirstOfEachKey) {
  const Scratch dir;
  for (const Shape& shape : {Shape(Bloom{.fpr = 1e-12}), Shape(Counting{9000, 1e-12}),
                             Shape(Bitmap{}), Shape(Tally{})}) {
    build(dir / "f", sequence(0, 10), shape, kIntegerKeys);
    Writer writer = Writer::open(dir / "f");
    EXPECT_TRUE(writer.add_new(10));
    EXPECT_FALSE(writer.add_new("10"));
    std::vector<std::string> keys;
    std::vector<u8> wanted;
    for (u64 n = 0; n < 5000; ++n) {
      keys.insert(keys.end(), {"", std::to_string(n), std::to_string(n / 2), std::to_string(n)});
      wanted.insert(wanted.end(), {0, static_cast<u8>(n > 10), 0, 0});
    }
    keys.emplace_back("x");
    std::vector<u8> fresh(keys.size());
    EXPECT_EQ(error_of([&] { writer.add_new(keys, fresh); }), ErrorCode::bad_key);
    keys.pop_back();
    fresh.pop_back();
    writer.add_new(keys, fresh);
    EXPECT_EQ(fresh, wanted);
  }
  build(dir / "f", sequence(0, 10), Ranges{});
  EXPECT_EQ(error_of([&] { return Writer::open(dir / "f").add_new(1); }), ErrorCode::refused);
}

TEST(AddNew, TellsWhatItAddedBeforeTheFileWasFull) {
  const Scratch dir;
  create(dir / "f", Counting{3000, 1e-12});
  const std::vector<u64> keys = sequence(0, 9000);
  std::vector<u8> fresh(keys.size());
  EXPECT_EQ(error_of([&] { Writer::open(dir / "f").add_new(keys, fresh); }), ErrorCode::full);
  EXPECT_EQ(fresh, answers(Filter::open(dir / "f"), keys));
  EXPECT_EQ(fresh[2999], 1);
}

TEST(Cancel, StopsLongWorkAndReplacesNothing) {
  const Scratch dir;
  const std::vector<u64> keys = sequence(0, 500'000);
  build(dir / "f", keys, Counting{});
  const std::string before = read_file(dir / "f");
  std::atomic<bool> cancel = false;
  const Resources resources{.progress = [&](const Progress&) { cancel = true; }, .cancel = &cancel};
  const std::vector<std::function<void()>> jobs = {
      [&] {
        build(dir / "f", keys, Static{}, {.progress = resources.progress, .cancel = &cancel});
      },
      [&] { merge(dir / "f", {dir / "f"}, {.resources = resources}); },
      [&] { install(dir / "f", dir / "f", 0, resources); },
      [&] {
        Writer::open(dir / "f", resources)
            .add(Input{.files = {"/dev/zero"}, .nul_terminated = true});
      }};
  for (const auto& job : jobs) {
    cancel = false;
    try {
      job();
      ADD_FAILURE() << "job " << &job - jobs.data() << " went on";
    } catch (const Error& error) {
      EXPECT_EQ(error.system_error(), ECANCELED);
    }
    EXPECT_TRUE(read_file(dir / "f") == before);
  }
}

}  // namespace

}  // namespace bitsieve
