// Writers beside readers and each other.
#include <fcntl.h>

#include <atomic>
#include <thread>

#include "kinds/conformance.h"

namespace bitsieve {
namespace {

class Writers : public Conformance {};

TEST_P(Writers, APageCanBeCheckedAgainAfterASync) {
  create(file_, shape(65'536), kIntegerKeys);
  Writer writer = Writer::open(file_);
  Writer idle = Writer::open(file_);
  for (u64 first = 0; first < 60'000; first += 20'000) {
    writer.add(sequence(first, 20'000));
    EXPECT_GT(verify(file_).unchecked_pages, 0U);
    writer.sync();
    EXPECT_EQ(verify(file_).unchecked_pages, 0U);
  }
  // The last page, whose sum can only rise.
  File::open(file_, O_RDWR).write_at(fs::file_size(file_) - 64, std::string(64, '\xff').data(), 64);
  EXPECT_EQ(error_of([&] { verify(file_); }), ErrorCode::damaged);
}

TEST_P(Writers, SyncsAmongOthersChangesNeverLookLikeDamage) {
  create(file_, shape(65'536), kIntegerKeys);
  std::array writers = {Writer::open(file_), Writer::open(file_)};
  std::atomic<u64> errors = 0;
  {
    const std::jthread checker([&](const std::stop_token& stop) {
      while (!stop.stop_requested())
        errors += error_of([&] { verify(file_, {.threads = 1}); }) ? 1 : 0;
    });
    std::vector<std::jthread> threads;
    for (u64 t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        for (u64 at = 0; at < 15'000; at += 50) {
          writers.at(t % 2).add(sequence(15'000 * t + at, 50));
          if (at % (500 + 250 * t) == 0) writers.at(t % 2).sync();
        }
      });
    }
    threads.clear();
  }
  EXPECT_EQ(errors, 0U);
  for (Writer& writer : writers) writer.sync();
  EXPECT_EQ(verify(file_).unchecked_pages, 0U);
  EXPECT_EQ(count_hits(Filter::open(file_), sequence(0, 60'000)), 60'000U);
}

TEST_P(Writers, AreSeenByAReaderAtOnce) {
  constexpr u64 kEach = 80'000;
  // Without a size where the kind grows.
  if (error_of([&] { create(file_, shape(), kIntegerKeys); }))
    create(file_, shape(400'000), kIntegerKeys);
  std::array writers = {Writer::open(file_), Writer::open(file_)};
  const Filter filter = Filter::open(file_);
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
  EXPECT_EQ(verify(file_).state, State::writing);
  for (Writer& writer : writers) writer.close();
  EXPECT_EQ(verify(file_).state, State::sealed);
  EXPECT_EQ(count_hits(Filter::open(file_), sequence(0, 4 * kEach)), 4 * kEach);
  EXPECT_NEAR(inspect(file_).keys.approximate(), 4 * kEach, 50);
}

INSTANTIATE_TEST_SUITE_P(Conformance, Writers, testing::ValuesIn(kinds_in_place()), kind_name);

// The first writer uses plain stores until the second joins it.
TEST(Threads, LoseNoSingleAddWhenAWriterJoins) {
  for (int round = 0; round < 20; ++round) {
    const Scratch dir;
    create(dir / "f", Bloom{.capacity = 3000}, kIntegerKeys);
    Writer first = Writer::open(dir / "f");
    const auto add = [](Writer& writer, u64 from) {
      for (const u64 key : sequence(from, 1000)) writer.add(key);
    };
    {
      const std::jthread one([&] { add(first, 0); });
      const std::jthread other([&] { add(first, 1000); });
      Writer second = Writer::open(dir / "f");
      add(second, 2000);
    }
    first.close();
    EXPECT_EQ(count_hits(Filter::open(dir / "f"), sequence(0, 3000)), 3000U);
    EXPECT_EQ(verify(dir / "f").state, State::sealed);
  }
}

}  // namespace

}  // namespace bitsieve
