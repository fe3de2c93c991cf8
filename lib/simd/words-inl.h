// Vectors of 64-bit words, as hashes need them. Highway includes this file once for each target.
#if defined(BITSIEVE_SIMD_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_SIMD_WORDS_INL_H
#undef BITSIEVE_SIMD_WORDS_INL_H
#else
#define BITSIEVE_SIMD_WORDS_INL_H
#endif

#include <hwy/highway.h>

#include "hash/mix.h"
#include "simd/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<u64, kWordsPerLine>;
using Vector = hn::Vec<Words>;
inline constexpr Words kWords;

// Where vectors are scalable, as with SVE, it is known only at run time.
HWY_INLINE size_t lanes() {
  return hn::Lanes(kWords);
}

HWY_INLINE Vector multiply_low_halves(Vector a, Vector b) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(kWords, (a.raw & 0xffffffff) * (b.raw & 0xffffffff));
#else
  const hn::Repartition<u32, Words> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
#endif
}

HWY_INLINE Vector swap_halves(Vector x) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(kWords, std::rotl(x.raw, 32));
#else
  return hn::BitCast(kWords, hn::Shuffle2301(hn::BitCast(hn::Repartition<u32, Words>(), x)));
#endif
}

HWY_INLINE Vector mix_round(Vector x, u64 factor) {
  const Vector high = hn::ShiftRight<32>(x);
  const Vector low = hn::Xor(x, high);
#if HWY_TARGET == HWY_AVX3
  return hn::Mul(low, hn::Set(kWords, factor));
#else
  const Vector factor_low = hn::Set(kWords, factor);
  const Vector cross = hn::Add(multiply_low_halves(high, factor_low),
                               multiply_low_halves(low, hn::Set(kWords, factor >> 32)));
  return hn::Add(multiply_low_halves(low, factor_low), hn::ShiftLeft<32>(cross));
#endif
}

HWY_INLINE Vector mix_lanes(Vector values, u64 salt) {
  return mix_round(mix_round(hn::Xor(values, hn::Set(kWords, salt)), kMixFirst), kMixSecond);
}

// A hash's page and its place in that, as a number with 32 bits on each side of the point.
HWY_INLINE Vector place_among(Vector hashes, u32 pages) {
  const Vector count = hn::Set(kWords, pages);
  return hn::Add(multiply_low_halves(hn::ShiftRight<32>(hashes), count),
                 hn::ShiftRight<32>(multiply_low_halves(hashes, count)));
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
