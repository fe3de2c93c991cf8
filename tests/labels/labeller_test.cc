#include <random>

#include "support.h"

namespace bitsieve {
namespace {

// Nearly every key has a set of its own, so there are more than a build remembers.
TEST(Labels, HoldWithMoreSetsThanAreRemembered) {
  constexpr u64 kKeys = 450'000;
  constexpr unsigned kLists = 24;
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is seeded.
  std::vector<u32> masks(kKeys);
  for (u32& mask : masks) mask = random() % (1 << kLists);
  for (const Shape& shape : {Shape(Ranges{}), Shape(Static{.fpr = 1e-12})}) {
    const Scratch dir;
    Builder builder(dir / "f", shape,
                    {.key = KeyRule::integer, .memory = kMinMemory, .labels = true});
    for (unsigned list = kLists; list-- != 0;) {
      std::vector<u64> keys;
      for (u64 key = 0; key < kKeys; ++key) {
        if ((masks[key] >> list & 1) != 0) keys.push_back(key);
      }
      builder.begin_list(std::string(1, static_cast<char>('a' + list)));
      builder.add(keys);
    }
    builder.commit();
    const Matches matches =
        FilterSet::open({dir / "f"}, {.resources = {.threads = 2}}).which(sequence(0, kKeys));
    std::vector<u32> found(kKeys);
    for (u64 key = 0; key < kKeys; ++key) {
      for (const u32 list : matches[key]) found[key] |= 1 << list;
    }
    EXPECT_TRUE(found == masks);
  }
}

TEST(Labels, NeedAListBeforeItsKeys) {
  const Scratch dir;
  EXPECT_EQ(error_of([&] { Builder(dir / "f", Static{}, {.labels = true}).add(1); }),
            ErrorCode::invalid_argument);
  EXPECT_EQ(error_of([&] { Builder(dir / "f", Static{}).begin_list("a"); }),
            ErrorCode::invalid_argument);
}

}  // namespace
}  // namespace bitsieve
