// The longest lookup while a file of 1 GiB is swapped in, beside the time to verify that file.
#include <utility>

#include "timing.h"

namespace bench {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// Until a while after it answers from the file that `swap` has put in place.
double longest_lookup(const bitsieve::Filter& filter, const std::function<void()>& swap,
                      const std::function<bool()>& is_done) {
  swap();
  Clock::duration longest{};
  Clock::time_point before = Clock::now();
  for (u64 i = 0, after = 0; after < 10'000'000; ++i) {
    const bool hit = filter.contains(key_of(i));
    asm volatile("" : : "r"(hit));
    if (after != 0 || (i % 1024 == 0 && is_done())) ++after;
    const Clock::time_point now = Clock::now();
    longest = std::max(longest, now - std::exchange(before, now));
  }
  return std::chrono::duration<double, std::milli>(longest).count();
}

void swaps() {
  // Only the second has the key 1.
  for (const u64 number : {0, 1}) {
    bitsieve::Builder builder("swap" + std::to_string(number) + ".bsf",
                              bitsieve::Bloom{.capacity = 418'000'000},
                              {.key = bitsieve::KeyRule::integer});
    each_block(20'000'000, [&](const std::vector<u64>& keys) { builder.add(keys); });
    builder.add(number);
    builder.commit();
  }
  const auto swap_in = [](int number) {
    fs::create_hard_link("swap" + std::to_string(number) + ".bsf", "next.bsf");
    fs::rename("next.bsf", "live.bsf");
  };
  fs::remove("live.bsf");
  swap_in(0);
  const auto filter = bitsieve::Filter::open("live.bsf", {.follow = true});
  std::vector<double> longest;
  for (int round = 1; round <= 7; ++round)
    longest.push_back(longest_lookup(
        filter, [&] { swap_in(round % 2); }, [&] { return filter.contains(round % 2); }));
  std::ranges::sort(longest);
  report("swap", {longest[3], race(1'000'000, {[] { bitsieve::verify("live.bsf"); }})[0],
                  longest_lookup(
                      filter, [] {}, [] { return true; })});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, [](const std::vector<std::string>&) { bench::swaps(); });
}
