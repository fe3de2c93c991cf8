// acked_writer FILE FIRST COUNT [sync]: adds the integers from FIRST on in batches of many sizes,
// and after each prints the next one that it will add.
#include <bitsieve/bitsieve.h>

#include <iostream>
#include <numeric>

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  try {
    auto writer = bitsieve::Writer::open(args.at(0), {.threads = 1});
    std::uint64_t next = std::stoull(args.at(1));
    const std::uint64_t end = next + std::stoull(args.at(2));
    const bool durable = args.size() > 3;
    for (std::uint64_t round = 0; next < end; ++round) {
      std::vector<std::uint64_t> keys(std::min(end - next, durable           ? end / 8
                                                           : round % 24 < 22 ? 2
                                                                             : 1500));
      std::iota(keys.begin(), keys.end(), next);
      writer.add(keys);
      if (durable) writer.sync();
      std::cout << (next += keys.size()) << std::endl;
    }
    writer.close();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  return 0;
}
