// Vector kernels over whole pages of bits. Highway includes this file once for each target.
#if defined(BITSIEVE_SIMD_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_SIMD_BITS_INL_H
#undef BITSIEVE_SIMD_BITS_INL_H
#else
#define BITSIEVE_SIMD_BITS_INL_H
#endif

#include <hwy/highway.h>

#include "simd/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// `words_at(i)` gives the vector from word i on.
template <class Source>
HWY_INLINE u64 count_in(size_t size, Source words_at) {
  const hn::CappedTag<u64, 8> words;
  auto total = hn::Zero(words);
#if HWY_TARGET == HWY_SCALAR
  for (size_t i = 0; i < size / 8; ++i) total = hn::Add(total, hn::PopulationCount(words_at(i)));
#else
  // A byte can add up the counts of 16 vectors before it has to be widened.
  const hn::Repartition<u8, decltype(words)> bytes;
  for (size_t at = 0; at < size / 8;) {
    auto some = hn::Zero(bytes);
    for (int i = 0; i < 16; ++i, at += hn::Lanes(words)) {
      some = hn::Add(some, hn::PopulationCount(hn::BitCast(bytes, words_at(at))));
    }
    total = hn::Add(total, hn::SumsOf8(some));
  }
#endif
  return hn::GetLane(hn::SumOfLanes(words, total));
}

HWY_INLINE auto load_words(const u8* data, size_t word) {
  return hn::LoadU(hn::CappedTag<u64, 8>(), reinterpret_cast<const u64*>(data) + word);
}

inline u64 count_bits(const u8* data, size_t size, u64 mask) {
  return count_in(size, [=](size_t i) HWY_ATTR {
    return hn::And(load_words(data, i), hn::Set(hn::CappedTag<u64, 8>(), mask));
  });
}

inline u64 count_common_bits(const u8* a, const u8* b, size_t size) {
  // The processor's own prefetcher stops at the end of each page, and the next is usually wanted.
  return count_in(size, [=](size_t i) HWY_ATTR {
    if (i % 8 == 0) {
      __builtin_prefetch(a + 8 * i + 512);
      __builtin_prefetch(b + 8 * i + 512);
    }
    return hn::And(load_words(a, i), load_words(b, i));
  });
}

inline void combine_bits(BitOp op, u8* into, const u8* other, size_t size) {
  const hn::CappedTag<u64, 8> words;
  for (size_t i = 0; i < size / 8; i += hn::Lanes(words)) {
    const auto a = load_words(into, i);
    const auto b = load_words(other, i);
    const auto result = op == BitOp::either ? hn::Or(a, b)
                        : op == BitOp::both ? hn::And(a, b)
                        : op == BitOp::one  ? hn::Xor(a, b)
                                            : hn::AndNot(b, a);
    hn::StoreU(result, words, reinterpret_cast<u64*>(into) + i);
  }
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
