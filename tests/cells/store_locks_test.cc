// ThreadSanitizer sees neither the vector kernels nor the kernel's locks, so the layout here checks
// for itself that plain stores have their pages alone.
#include "cells/store_locks.h"

#include <fcntl.h>

#include <deque>
#include <random>
#include <thread>

#include "support.h"

namespace bitsieve {
namespace {

constexpr u64 kPages = 23;

class WatchfulLayout final : public Layout {
 public:
  WatchfulLayout() : Layout(kPages, kMaxU64) {}

  void test(const u8* /*pages*/, std::span<const u64> /*spots*/, bool* /*hits*/) const override {}

  void add(Pages /*pages*/, std::span<const u64> spots) const override {
    for (const u64 spot : spots) visit(spot, kAlone);
    plain += spots.size();
  }

  Change add_shared(u8* /*pages*/, std::span<const u64> spots) const override {
    for (const u64 spot : spots) visit(spot, 1);
    atomic += spots.size();
    return {};
  }

  mutable std::atomic<u64> plain = 0;
  mutable std::atomic<u64> atomic = 0;
  mutable std::atomic<u64> clashes = 0;

 private:
  static constexpr u64 kAlone = 1000;

  void visit(u64 spot, u64 weight) const {
    std::atomic<u64>& users = users_.at(page_of(spot));
    const u64 others = users.fetch_add(weight);
    if (others >= kAlone || (weight == kAlone && others != 0)) ++clashes;
    if (spot % 8 == 0) std::this_thread::yield();
    users -= weight;
  }

  mutable std::array<std::atomic<u64>, kPages> users_{};
};

TEST(StoreLocks, LetNoOneNearThePagesOfAPlainStore) {
  const Scratch dir;
  write_file(dir / "f", "");
  // As two processes would have, with two threads each.
  const std::array files = {File::open(dir / "f", O_RDWR), File::open(dir / "f", O_RDWR)};
  std::deque<StoreLocks> locks(files.begin(), files.end());
  const WatchfulLayout layout;
  std::atomic<u64> sent = 0;
  {
    std::vector<std::jthread> threads;
    for (unsigned t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        std::mt19937_64 random(t);
        // Runs of tiny batches and of large ones, which take different locks.
        for (unsigned round = 0; round < 6000; ++round) {
          std::vector<u64> spots((round / 100 + t % 2) % 3 == 0 ? 2 : 40);
          for (u64& spot : spots) spot = random();
          locks[t % 2].add({layout, nullptr, kPages}, spots);
          sent += spots.size();
        }
      });
    }
  }
  EXPECT_EQ(layout.clashes, 0U);
  EXPECT_EQ(layout.plain + layout.atomic, sent);
  EXPECT_GT(layout.plain, 0U);
  EXPECT_GT(layout.atomic, 0U);
}

}  // namespace
}  // namespace bitsieve
