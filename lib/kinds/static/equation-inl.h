// Equations, a vector at a time. Highway includes this file once for each target.
#if defined(BITSIEVE_STATIC_EQUATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_STATIC_EQUATION_INL_H
#undef BITSIEVE_STATIC_EQUATION_INL_H
#else
#define BITSIEVE_STATIC_EQUATION_INL_H
#endif

#include "kinds/static/ribbon_kernels.h"
#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

using Halves = hn::CappedTag<u32, kGroupSlots>;
using Half = hn::Vec<Halves>;
inline constexpr Halves kHalves;

// Keeps the compiler from turning one product, or one plain move, into many vector steps.
HWY_INLINE u32 opaque(u32 value) {
  asm("" : "+r"(value));
  return value;
}

HWY_INLINE Half all(u32 value) {
  return hn::Set(kHalves, value);
}

HWY_INLINE Half stir(Half value, unsigned step) {
  const Half product = hn::Mul(value, all(kRibbonFactors[step]));
  return hn::Xor(product, hn::ShiftRight<16>(product));
}

HWY_INLINE Half carry(Half value, unsigned step) {
  const Half product = hn::Mul(value, all(kRibbonFactors[step]));
  return hn::Add(product, hn::ShiftRight<16>(product));
}

// The halves of the fingerprint, from which all else of an equation follows.
HWY_INLINE void fingerprint_of(Half low, Half high, Half code, const Geometry& geometry, Half& x,
                               Half& y) {
  const Half tweak = hn::Mul(hn::Add(code, all(geometry.salt)), all(kRibbonFactors[0]));
  x = stir(hn::Xor(low, tweak), 1);
  y = stir(hn::Add(high, x), 2);
}

HWY_INLINE void coefficients_of(Half x, Half y, Half& z, Half& w) {
  z = carry(hn::Add(x, y), 3);
  w = carry(hn::Add(y, z), 4);
}

HWY_INLINE Half start_of(Half y, Half groups) {
  const Half place = hn::ShiftRight<20>(hn::Mul(hn::ShiftRight<12>(y), hn::Sub(groups, all(1))));
  return hn::Sub(hn::Min(hn::Max(place, all(1)), hn::Sub(groups, all(3))), all(1));
}

// True in the lanes with an odd number of bits. The product adds up the parities of the nibbles.
template <class Tag>
HWY_INLINE auto is_odd(Tag tag, hn::Vec<Tag> bits) {
  using Lane = hn::TFromD<Tag>;
  bits = hn::Xor(bits, hn::ShiftRight<1>(bits));
  bits =
      hn::And(hn::Xor(bits, hn::ShiftRight<2>(bits)), hn::Set(tag, static_cast<Lane>(0x11111111)));
  const hn::RebindToSigned<Tag> signs;
  const auto sum =
      hn::BitCast(signs, hn::Mul(bits, hn::Set(tag, static_cast<Lane>(opaque(0x88888888)))));
  return hn::RebindMask(tag, hn::Lt(sum, hn::Zero(signs)));
}

template <class Tag>
HWY_INLINE u64 bits_of(Tag tag, hn::Mask<Tag> mask) {
  u64 bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<u8*>(&bits));
  return bits;
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
