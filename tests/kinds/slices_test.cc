#include <deque>

#include "support.h"

namespace bitsieve {
namespace {

TEST(Slices, JoinToTheBytesOfOneBuild) {
  for (const u64 count : {u64{3}, u64{100'000}}) {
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
      Slice& slice = slices.emplace_back(files.emplace_back(dir / std::to_string(index)), Bloom{},
                                         options, index, 8);
      for (const u64& hash : hashes) {
        if (hash >> 61 == index) slice.add(std::vector{hash, hash});
      }
      distinct += slice.distinct_keys();
      least = std::min(least, slice.least_hash());
    }
    for (const bool salted : {true, false}) {
      for (Slice& slice : slices)
        slice.write(distinct, salted ? std::optional(least) : std::nullopt);
      EXPECT_EQ(join_slices(dir / "joined", {}, options, distinct, files).exceptions, 2U);
      if (!salted) options.seed = 0;
      build(dir / "whole", keys, Bloom{}, options);
      EXPECT_TRUE(read_file(dir / "joined") == read_file(dir / "whole"));
    }
    EXPECT_EQ(error_of([&] { join_slices(dir / "joined", {}, {}, count + 9000, files); }),
              ErrorCode::invalid_argument);
    EXPECT_EQ(
        error_of([&] { join_slices(dir / "joined", {}, {.min_keys = count}, distinct, files); }),
        ErrorCode::refused);
  }
  std::array<u64, 1> hash{};
  EXPECT_EQ(error_of([&] { hash_keys({}, Key("10.0.0.0/8").batch(), hash); }), ErrorCode::bad_key);
}

}  // namespace

}  // namespace bitsieve
