// A program that knows only the installed library.
#include <bitsieve/bitsieve.h>

#include <array>
#include <iostream>

int main() {
  try {
    const std::array<std::uint64_t, 3> ids = {41, 42, 43};
    bitsieve::Builder builder("ids.bsf", bitsieve::Bloom{.fpr = 1e-4},
                              {.key = bitsieve::KeyRule::integer, .threads = 2});
    builder.add(std::span(ids).first(2));
    builder.commit();

    auto filter = bitsieve::Filter::open("ids.bsf");
    std::array<bool, 3> hits{};
    filter.contains(ids, hits);
    auto writer = bitsieve::Writer::open("ids.bsf");
    writer.add(43);
    writer.close();
    std::cout << hits[0] << hits[1] << hits[2] << filter.contains("43") << ' '
              << filter.info().keys.value << '\n';
    bitsieve::Filter::open("missing.bsf");
  } catch (const bitsieve::Error& error) {
    std::cout << error.what() << '\n';
  }
}
