// dying_writer FILE: is killed in the middle of an add, once the first cells have changed.
#include <bitsieve/bitsieve.h>

#include <csignal>
#include <numeric>

int main(int argc, char** argv) try {
  const auto die = [](const bitsieve::Progress& progress) {
    if (progress.phase == "adding" && progress.bytes_done != 0) std::ignore = std::raise(SIGKILL);
  };
  std::vector<std::uint64_t> keys(100'000);
  std::iota(keys.begin(), keys.end(), 0);
  bitsieve::Writer::open(argv[argc - 1], {.threads = 1, .progress = die}).add(keys);
  return 0;
} catch (const std::exception&) {
  return 2;
}
