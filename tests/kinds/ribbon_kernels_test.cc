// The kernels of the `static` kind, on every instruction set, against its scalar definition.
#include <gtest/gtest.h>

#include "kinds/static/ribbon_kernels.h"

#include <random>

#include "hash/mix.h"
#include "os/buffer.h"

namespace bitsieve {
namespace {

class EveryRibbonTarget : public testing::TestWithParam<const Kernels*> {
 protected:
  const RibbonKernels& simd_ = ribbon_kernels(*GetParam());
  std::mt19937_64 random_{1};
};

TEST_P(EveryRibbonTarget, AnswersMatchTheDefinitionWhateverThePagesHold) {
  for (u32 width = 8; width < 64; width += 8) {
    for (const u32 count : {1, 200, 4100}) {
      const Geometry geometry{count, width, random_() >> 40};
      const u64 table_bytes = round_up(u64{8} * count, kPageBytes);
      const Buffer segment(table_bytes + count * kPageBytes);
      const u8* const pages = segment.data() + table_bytes;
      // Most codes leave few columns, so that both answers are common.
      for (u64 i = 0; i < count; ++i) segment.data<u64>()[i] = random_() >> (i % 4 == 1 ? 54 : 0);
      for (u64 i = 0; i < count * kPageWords; i += 1 + count / 2000)
        segment.data<u64>()[table_bytes / 8 + i] = random_();
      const u64 salt = random_();
      std::vector<u64> values(1000 + width + count % 7);
      std::vector<u64> hashes;
      std::vector<u8> defined;
      for (u64& value : values) {
        value = random_();
        defined.push_back(ribbon_has(pages, geometry, hashes.emplace_back(mix(value ^ salt))));
        ASSERT_EQ(simd_.tester(geometry)(pages, geometry, hashes.back()), defined.back());
      }
      std::vector<u8> hits(values.size(), 2);
      simd_.test(pages, geometry, hashes, reinterpret_cast<bool*>(hits.data()));
      ASSERT_EQ(hits, defined) << width;
      hits.assign(values.size(), 2);
      simd_.test_integers(pages, geometry, salt, values, reinterpret_cast<bool*>(hits.data()));
      ASSERT_EQ(hits, defined) << width;
    }
  }
}

TEST_P(EveryRibbonTarget, SolvesToTheSameWordsInAnyOrder) {
  const RibbonKernels& baseline = ribbon_kernels(*supported_kernels().back());
  for (const auto& [width, keys] :
       {std::pair(8U, 4500U), {16, 1}, {16, 2300}, {24, 1500}, {32, 50}, {40, 900}, {56, 600}}) {
    const Geometry geometry{1, width, 7};
    std::vector<u64> hashes(keys);
    for (u64& hash : hashes) hash = random_();
    const auto solve = [&](const RibbonKernels& kernels, u32 code, const Buffer& segment) {
      RibbonSystem system;
      system.assign(hashes);
      *segment.data<u64>() = code;
      return kernels.solve(system, code, geometry, segment.data<u16>() + kRibbonWords);
    };
    int solved = 0;
    for (u32 seed = 0; seed < 24; ++seed) {
      const u32 code = (kSpan + keys / 63 * 4) << kSeedBits | seed;
      const Buffer ours(2 * kPageBytes);
      const Buffer other(2 * kPageBytes);
      const bool found = solve(simd_, code, ours);
      std::ranges::shuffle(hashes, random_);
      ASSERT_EQ(solve(baseline, code, other), found);
      ASSERT_EQ(std::memcmp(ours.data(), other.data(), 2 * kPageBytes), 0);
      if (!found) continue;
      ++solved;
      const u8* const page = ours.data() + kPageBytes;
      for (const u64 hash : hashes) ASSERT_TRUE(ribbon_has(page, geometry, hash));
      // No answer may rest on another page, so a damaged one after it cannot matter.
      EXPECT_LE(RibbonPage(code >> kSeedBits, width).offset((code >> kSeedBits) - 1, width),
                kRibbonWords);
    }
    EXPECT_GT(solved, 0) << keys;
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, EveryRibbonTarget,
                         testing::ValuesIn(supported_kernels().begin(), supported_kernels().end()),
                         [](const auto& target) { return target.param->name; });

}  // namespace
}  // namespace bitsieve
