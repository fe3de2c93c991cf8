// Against CRoaring itself.
#include <roaring/roaring.h>

#include <map>
#include <random>

#include "support.h"

namespace bitsieve {
namespace {

// Sparse, dense, and in runs, in containers near `base`.
std::vector<u64> random_values(std::mt19937_64& random, u64 base) {
  std::vector<u64> values;
  for (u64 container = 0, count = random() % 7; container < count; ++container) {
    const u64 start = base + (3 * container << 16);
    const u64 size = std::array<u64, 6>{1, 100, 4096, 4097, 30'000, 65'536}.at(random() % 6);
    const u64 step = random() % 2 == 0 ? 1 : 65'536 / size;
    const u64 slack = 65'535 - (size - 1) * step;
    for (u64 i = 0, offset = random() % 2 * slack; i < size; ++i)
      values.push_back(start + offset + i * step);
  }
  return values;
}

using Bitmap32 = std::shared_ptr<roaring_bitmap_t>;

// The 64-bit form is a count, then for each upper half its number and a 32-bit bitmap.
std::string serialize(const std::vector<u64>& values, bool wide, bool with_runs) {
  std::map<u32, std::vector<u32>> buckets;
  if (!wide) buckets[0] = {};
  for (const u64 value : values) buckets[value >> 32].push_back(static_cast<u32>(value));
  std::string bytes(wide ? 8 : 0, '\0');
  if (wide) store(bytes.data(), u64{buckets.size()});
  for (const auto& [high, lows] : buckets) {
    const Bitmap32 bitmap(roaring_bitmap_of_ptr(lows.size(), lows.data()), roaring_bitmap_free);
    if (with_runs) roaring_bitmap_run_optimize(bitmap.get());
    if (wide) bytes.append(reinterpret_cast<const char*>(&high), 4);
    const size_t start = bytes.size();
    bytes.resize(start + roaring_bitmap_portable_size_in_bytes(bitmap.get()));
    roaring_bitmap_portable_serialize(bitmap.get(), &bytes[start]);
  }
  return bytes;
}

std::vector<u64> deserialize(std::string_view bytes, bool wide) {
  std::vector<u64> values;
  for (bytes.remove_prefix(wide ? 8 : 0); !bytes.empty();) {
    const u64 high = wide ? load<u32>(bytes.data()) : 0;
    bytes.remove_prefix(wide ? 4 : 0);
    const Bitmap32 bitmap(roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()),
                          roaring_bitmap_free);
    std::vector<u32> lows(roaring_bitmap_get_cardinality(bitmap.get()));
    roaring_bitmap_to_uint32_array(bitmap.get(), lows.data());
    for (const u32 low : lows) values.push_back(high << 32 | low);
    bytes.remove_prefix(roaring_bitmap_portable_deserialize_size(bytes.data(), bytes.size()));
  }
  return values;
}

void round_trip(Format format, const std::vector<u64>& values, bool with_runs) {
  const bool wide = format == Format::roaring64;
  const std::string bytes = serialize(values, wide, with_runs);
  const Scratch dir;
  write_file(dir / "theirs", bytes);
  EXPECT_EQ(import_file(format, dir / "theirs", dir / "f").keys, values.size());
  EXPECT_EQ(count_hits(Filter::open(dir / "f"), values), values.size());
  export_file(format, dir / "f", dir / "back");
  EXPECT_TRUE(read_file(dir / "back") == bytes);
  if (values.empty()) return;
  build(dir / "f", values, Ranges{});
  export_file(format, dir / "f", dir / "ours");
  EXPECT_TRUE(deserialize(read_file(dir / "ours"), wide) == values);
}

TEST(Roaring, RoundTripsBothWays) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 24; ++round) {
    round_trip(Format::roaring, random_values(random, round % 3 == 0 ? 0xffe00000 : 0),
               round % 2 == 0);
    std::vector<u64> wide = random_values(random, 0xfffd0000);
    for (const u64 value : random_values(random, u64{1} << (33 + round))) wide.push_back(value);
    round_trip(Format::roaring64, wide, round % 2 == 0);
  }
}

}  // namespace
}  // namespace bitsieve
