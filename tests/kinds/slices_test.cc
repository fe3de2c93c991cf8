#include <deque>

#include "support.h"

namespace bitsieve {
namespace {

TEST(Slices, JoinToTheBytesOfOneBuild) {
  for (const auto& [shape, count] : std::vector<std::pair<Shape, u64>>{{Bloom{}, 3},
                                                                       {Bloom{}, 100'000},
                                                                       {Static{}, 3},
                                                                       {Static{}, 100'000},
                                                                       {Static{}, 600'000}}) {
    const Scratch dir;
    write_file(dir / "except", "1\nnever\n");
    BuildOptions options{.except = Input{.files = {dir / "except"}}};
    const std::vector<u64> keys = sequence(0, count);
    std::vector<u64> hashes(count);
    hashes.resize(hash_keys(options, keys, hashes));
    std::vector<fs::path> files;
    std::deque<Slice> slices;
    u64 distinct = 0;
    u64 least = kMaxU64;
    for (u32 index = 0; index < 8; ++index) {
      Slice& slice = slices.emplace_back(files.emplace_back(dir / std::to_string(index)), shape,
                                         options, index, 8);
      for (const u64& hash : hashes) {
        if (hash >> 61 == index) slice.add(std::vector{hash, hash});
      }
      distinct += slice.distinct_keys();
      least = std::min(least, slice.least_hash());
    }
    for (const bool salted : {true, false}) {
      if (!salted && std::holds_alternative<Static>(shape)) continue;
      for (Slice& slice : slices)
        slice.write(distinct, salted ? std::optional(least) : std::nullopt);
      EXPECT_EQ(join_slices(dir / "joined", shape, options, distinct, files).exceptions, 2U);
      if (!salted) options.seed = 0;
      build(dir / "whole", keys, shape, options);
      EXPECT_TRUE(read_file(dir / "joined") == read_file(dir / "whole"));
    }
    EXPECT_EQ(error_of([&, &shape = shape, count = count] {
                join_slices(dir / "joined", shape, {}, count + 9000, files);
              }),
              ErrorCode::invalid_argument);
    EXPECT_EQ(error_of([&, count = count] {
                join_slices(dir / "joined", {}, {.min_keys = count}, distinct, files);
              }),
              ErrorCode::refused);
  }
  std::array<u64, 1> hash{};
  EXPECT_EQ(error_of([&] { hash_keys({}, Key("10.0.0.0/8").batch(), hash); }), ErrorCode::bad_key);
}

}  // namespace

}  // namespace bitsieve
