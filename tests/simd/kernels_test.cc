// Every instruction set that this processor has, against plain scalar definitions.
#include <gtest/gtest.h>

#include "simd/kernels.h"

#include <algorithm>
#include <array>
#include <random>

#include "hash/mix.h"
#include "os/buffer.h"

namespace bitsieve {
namespace {

class EveryTarget : public testing::TestWithParam<const Kernels*> {
 protected:
  std::vector<u64> random_words(size_t count) {
    std::vector<u64> words(count);
    for (u64& word : words) word = random_();
    return words;
  }

  const Kernels& simd_ = *GetParam();
  std::mt19937_64 random_{1};
};

// Whether all the hash's bits were set before. With `add`, they are afterwards.
bool scalar_probe(Pages pages, Geometry geometry, u64 hash, bool add) {
  bool present = true;
  BloomProbe probe(hash, geometry);
  for (unsigned line = 0; line < geometry.width; ++line, probe.next()) {
    for (unsigned w = 0; w < kWordsPerLine; ++w) {
      u64& word = *reinterpret_cast<u64*>(pages.at(probe.line() * kLineBytes + 8 * w));
      present = present && (word & probe.mask(w)) != 0;
      if (add) word |= probe.mask(w);
    }
  }
  return present;
}

TEST_P(EveryTarget, NaturalsAreSpelledInDecimal) {
  std::vector<u64> values = {0};
  for (u64 power = 1; values.back() != kMaxU64; power *= 10) {
    values.insert(values.end(),
                  {power - 1, power, random_() % power, power + random_() % power / 2});
    if (power > kMaxU64 / 10) values.push_back(kMaxU64);
    std::vector<u64> room(3 * values.size());
    std::vector<std::string_view> texts(values.size());
    simd_.spell_naturals(values, room.data(), texts.data());
    for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(texts[i], std::to_string(values[i]));
  }
}

TEST_P(EveryTarget, BloomBytesAndAnswersMatchTheDefinition) {
  for (unsigned shape = 0; shape < 2 * kMaxBloomLines; ++shape) {
    const unsigned lines = 1 + shape / 2;
    for (const size_t count : {0, 1, 7, 8, 9, 63, 81, 1000, 4096, 4104, 10001}) {
      // Overfull, so that misses get past the first line too.
      const Geometry geometry{static_cast<u32>(1 + count * lines / 20000), lines,
                              shape % 2 * random_()};
      const u64 salt = random_();
      const std::vector<u64> values = random_words(count);
      std::vector<u64> hashes(count);
      simd_.mix_integers(values, salt, hashes.data());
      const Buffer ours(geometry.pages * kPageBytes);
      const Buffer defined(geometry.pages * kPageBytes);
      std::vector<u64> added;
      for (size_t i = 0; i < count; ++i) {
        ASSERT_EQ(hashes[i], mix(values[i] ^ salt));
        if (random_() % 2 == 0)
          scalar_probe({defined.data()}, geometry, added.emplace_back(hashes[i]), true);
      }
      simd_.bloom_add({ours.data()}, geometry, added);
      ASSERT_EQ(std::memcmp(ours.data(), defined.data(), ours.size()), 0);
      std::vector<u8> by_hash(count);
      std::vector<u8> by_value(count);
      simd_.bloom_test(ours.data(), geometry, hashes, reinterpret_cast<bool*>(by_hash.data()));
      simd_.bloom_test_integers(ours.data(), geometry, salt, values,
                                reinterpret_cast<bool*>(by_value.data()));
      ASSERT_EQ(by_hash, by_value);
      for (size_t i = 0; i < count; ++i) {
        const bool expected = scalar_probe({defined.data()}, geometry, hashes[i], false);
        ASSERT_EQ(by_hash[i] != 0, expected);
        ASSERT_EQ(simd_.bloom_tester(geometry)(ours.data(), geometry, hashes[i]), expected);
      }
    }
  }
}

TEST_P(EveryTarget, BloomReachesTheLastPageOfTheLargestSegment) {
  const Geometry geometry{0xffffffff, 3};
  std::vector<u64> hashes = random_words(64);
  for (u64& hash : hashes) hash |= kMaxU64 << 32;
  const Buffer ours(2 * kPageBytes);
  const Buffer defined(2 * kPageBytes);
  const u64 first = geometry.pages - 2;
  simd_.bloom_add({ours.data(), first}, geometry, hashes);
  for (const u64 hash : hashes) scalar_probe({defined.data(), first}, geometry, hash, true);
  EXPECT_EQ(std::memcmp(ours.data(), defined.data(), ours.size()), 0);
}

TEST_P(EveryTarget, CountsFindsAndCombinesBits) {
  std::vector<u64> a = random_words(kPageWords);
  std::fill_n(a.begin(), 200, kMaxU64);
  const std::vector<u64> b = random_words(kPageWords);
  const auto bytes = [](const std::vector<u64>& words) {
    return reinterpret_cast<const u8*>(words.data());
  };
  u64 masked = 0;
  u64 common = 0;
  std::vector<u32> places;
  for (size_t w = 0; w < kPageWords; ++w) {
    masked += std::popcount(a[w] & 0xf0f1);
    common += std::popcount(a[w] & b[w]);
    for (unsigned bit = 0; bit < 64; ++bit) {
      if ((a[w] >> bit & 1) != 0) places.push_back(64 * w + bit);
    }
  }
  EXPECT_EQ(simd_.count_bits(bytes(a), kPageBytes, 0xf0f1), masked);
  EXPECT_EQ(simd_.count_common_bits(bytes(a), bytes(b), kPageBytes), common);
  std::vector<u32> found(kPageBits + 4);
  found.resize(simd_.find_bits(a, found.data()));
  EXPECT_EQ(found, places);
  for (const BitOp op : {BitOp::either, BitOp::both, BitOp::only_first, BitOp::one}) {
    std::vector<u64> result = a;
    simd_.combine_bits(op, reinterpret_cast<u8*>(result.data()), bytes(b), kPageBytes);
    for (size_t w = 0; w < kPageWords; ++w) {
      ASSERT_EQ(result[w], (std::array{a[w] | b[w], a[w] & b[w], a[w] & ~b[w], a[w] ^ b[w]}.at(
                               static_cast<size_t>(op))));
    }
  }
}

TEST_P(EveryTarget, FindsLineEnds) {
  const std::string_view alphabet("\n\r\t a,\"\xc3\0", 9);
  for (int round = 0; round < 3000; ++round) {
    const size_t size = random_() % 200;
    const size_t letters = 2 + random_() % 8;
    std::string padded(size + kTextPadding, '\0');
    for (char& c : padded) c = random_() % 3 == 0 ? alphabet[random_() % letters] : 'x';
    const std::string_view text(padded.data(), size);
    const auto kind = static_cast<LineEnds>(round % 3);
    std::vector<u32> expected;
    bool plain = true;
    for (size_t i = 0; i < size; ++i) {
      const bool bare_cr =
          kind == LineEnds::lf_or_cr && text[i] == '\r' && text.substr(i, 2) != "\r\n";
      const bool ends = bare_cr || text[i] == (kind == LineEnds::nul ? '\0' : '\n');
      if (ends) expected.push_back(i);
      plain = plain && (ends || (text[i] != 0 && static_cast<u8>(text[i]) < 0x80));
    }
    std::vector<u32> ends(size + kTextPadding);
    const LineScan scan = simd_.find_lines(text, kind, ends.data());
    ends.resize(scan.lines);
    ASSERT_EQ(ends, expected);
    ASSERT_EQ(scan.plain, plain);

    std::array<u64, 16> masks{};
    simd_.match_bytes(text, "\n,\"\r", masks.data());
    for (size_t i = 0; i < 64 * masks.size(); ++i) {
      const size_t at = i / 256 * 64 + i % 64;
      ASSERT_EQ((masks.at(i / 64) >> i % 64 & 1) != 0,
                at < size && text[at] == "\n,\"\r"[i / 64 % 4]);
    }
  }
}

TEST_P(EveryTarget, LowersOnlyAsciiCapitals) {
  for (size_t size = 0; size < 300; ++size) {
    std::string text(size, '\0');
    for (char& c : text) c = static_cast<char>(random_());
    std::string lower(size, '\0');
    simd_.lower_ascii(text, lower.data());
    for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
    ASSERT_EQ(lower, text);
  }
}

TEST_P(EveryTarget, KnowsBareNamesAndTheirDots) {
  int bare = 0;
  for (size_t round = 0; round < 3000; ++round) {
    std::string text(1 + round % 150 + kTextPadding, '\0');
    for (char& c : text)
      c = random_() % 200 == 0 ? static_cast<char>(random_())
                               : "abmyz0159-_+=..\r\nabcdefghijklmnop"[random_() % 32];
    const std::string_view lines(text.data(), text.size() - kTextPadding);
    const std::string whole = "\n" + std::string(lines);
    const bool expected =
        whole.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_+=.\r\n") ==
            std::string::npos &&
        std::ranges::none_of(std::array{"..", "\n.", "\r."}, [&](const char* pair) {
          return whole.find(pair) != std::string::npos;
        });
    ASSERT_EQ(simd_.are_bare_names(lines), expected) << lines;
    bare += expected ? 1 : 0;
    u64 dots = 0;
    simd_.find_dots({&lines, 1}, &dots);
    for (size_t i = 0; i < 64; ++i) ASSERT_EQ(dots >> i & 1, i < lines.size() && lines[i] == '.');
  }
  EXPECT_GT(bare, 500);
}

INSTANTIATE_TEST_SUITE_P(Kernels, EveryTarget,
                         testing::ValuesIn(supported_kernels().begin(), supported_kernels().end()),
                         [](const auto& target) { return std::string(target.param->name); });

}  // namespace
}  // namespace bitsieve
