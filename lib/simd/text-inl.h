// Vector kernels over text. Highway includes this file once for each target.
#if defined(BITSIEVE_SIMD_TEXT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_SIMD_TEXT_INL_H
#undef BITSIEVE_SIMD_TEXT_INL_H
#else
#define BITSIEVE_SIMD_TEXT_INL_H
#endif

#include <hwy/highway.h>

#include <bit>

#include "base/digits.h"
#include "simd/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Chars = hn::CappedTag<std::int8_t, 64>;

// A bit for each of 64 bytes that `test` accepts.
template <class Test>
HWY_INLINE u64 bits_where(const char* block, Test test) {
  const Chars chars;
  u64 bits = 0;
  for (size_t i = 0; i < 64; i += hn::Lanes(chars)) {
    u64 some = 0;
    hn::StoreMaskBits(chars,
                      test(hn::LoadU(chars, reinterpret_cast<const std::int8_t*>(block + i))),
                      reinterpret_cast<u8*>(&some));
    bits |= some << i;
  }
  return bits;
}

HWY_INLINE u64 bits_equal(const char* block, char wanted) {
  return bits_where(block, [wanted](auto v) HWY_ATTR {
    return hn::Eq(v, hn::Set(Chars(), static_cast<std::int8_t>(wanted)));
  });
}

HWY_INLINE u64 bits_within(std::string_view text, size_t at) {
  return text.size() - at >= 64 ? kMaxU64 : (u64{1} << (text.size() - at)) - 1;
}

// Writes `base` plus the place of each set bit, and returns the end. It writes four at a time
// whether or not there are so many, because a branch on the count would be mispredicted.
HWY_INLINE u32* write_set_bits(u64 bits, u64 base, u32* out) {
  u32* const end = out + std::popcount(bits);
  do {
    for (int i = 0; i < 4; ++i) {
      *out++ = base + std::countr_zero(bits);
      bits &= bits - 1;
    }
  } while (bits != 0);
  return end;
}

inline size_t find_bits(std::span<const u64> words, u32* places) {
  u32* out = places;
  for (size_t w = 0; w < words.size(); ++w) out = write_set_bits(words[w], 64 * w, out);
  return out - places;
}

inline LineScan find_lines(std::string_view text, LineEnds kind, u32* ends) {
  const char terminator = kind == LineEnds::nul ? '\0' : '\n';
  u32* out = ends;
  u64 unusual = 0;
  for (size_t at = 0; at < text.size(); at += 64) {
    const char* block = text.data() + at;
    const u64 within = bits_within(text, at);
    u64 found = bits_equal(block, terminator) & within;
    // As signed bytes, those beyond ASCII are below CR too. Most blocks have none but line ends.
    const u64 low =
        bits_where(block, [](auto v) HWY_ATTR { return hn::Lt(v, hn::Set(Chars(), '\r' + 1)); });
    if ((low & within) != found) {
      unusual |= within & ~found &
                 bits_where(block, [](auto v) HWY_ATTR { return hn::Lt(v, hn::Set(Chars(), 1)); });
      if (kind == LineEnds::lf_or_cr) {
        const bool lf_follows = at + 64 < text.size() && block[64] == '\n';
        found |= bits_equal(block, '\r') & within & ~(found >> 1 | u64{lf_follows} << 63);
      }
    }
    out = write_set_bits(found, at, out);
  }
  return {static_cast<size_t>(out - ends), unusual == 0};
}

// In groups of eight digits. The compiler makes vector code of the loop over all of them.
template <unsigned kGroups>
HWY_INLINE void spell_in_groups(std::span<const u64> values, u64* room, std::string_view* texts) {
  for (size_t i = 0; i < values.size(); ++i) {
    u64 left = values[i];
    for (unsigned group = kGroups - 1; group != 0; --group, left /= kEightDigits)
      room[kGroups * i + group] = left % kEightDigits;
    room[kGroups * i] = left;
  }
  for (u64& group : std::span(room, kGroups * values.size())) group = eight_digits(group);
  for (const u64 value : values) {
    const unsigned empty = (kGroups > 1 && value < kEightDigits ? 1 : 0) +
                           (kGroups > 2 && value < kEightDigits * kEightDigits ? 1 : 0);
    const unsigned zeros = 8 * empty + leading_zeros(room[empty]);
    *texts++ = {reinterpret_cast<const char*>(room) + zeros, 8 * kGroups - zeros};
    room += kGroups;
  }
}

inline void spell_naturals(std::span<const u64> values, u64* room, std::string_view* texts) {
  u64 most = 0;
  for (const u64 value : values) most = std::max(most, value);
  if (most < kEightDigits) return spell_in_groups<1>(values, room, texts);
  if (most < kEightDigits * kEightDigits) return spell_in_groups<2>(values, room, texts);
  spell_in_groups<3>(values, room, texts);
}

// With the widest vectors that the text fills; the last one overlaps the one before.
template <size_t kMost = 64>
HWY_INLINE void lower_within(std::string_view text, char* out) {
  const hn::CappedTag<std::int8_t, kMost> chars;
  const size_t lanes = hn::Lanes(chars);
  if (text.size() < lanes) {
    if constexpr (kMost > 1) lower_within<kMost / 4>(text, out);
    return;
  }
  const auto lower_at = [&](size_t at) HWY_ATTR {
    const auto some = hn::LoadU(chars, reinterpret_cast<const std::int8_t*>(text.data() + at));
    const auto capital =
        hn::And(hn::Gt(some, hn::Set(chars, 'A' - 1)), hn::Lt(some, hn::Set(chars, 'Z' + 1)));
    hn::StoreU(hn::Or(some, hn::IfThenElseZero(capital, hn::Set(chars, 0x20))), chars,
               reinterpret_cast<std::int8_t*>(out + at));
  };
  for (size_t at = 0; at + lanes < text.size(); at += lanes) lower_at(at);
  lower_at(text.size() - lanes);
}

inline void lower_ascii(std::string_view text, char* out) {
  lower_within(text, out);
}

HWY_INLINE hn::Mask<Chars> lies_within(hn::Vec<Chars> v, std::int8_t low, std::int8_t high) {
  if (low == high) return hn::Eq(v, hn::Set(Chars(), low));
  return hn::And(hn::Gt(v, hn::Set(Chars(), static_cast<std::int8_t>(low - 1))),
                 hn::Lt(v, hn::Set(Chars(), static_cast<std::int8_t>(high + 1))));
}

inline bool are_bare_names(std::string_view lines) {
  u64 strays = 0;
  u64 after_break = 1;
  for (size_t at = 0; at < lines.size(); at += 64) {
    const char* const block = lines.data() + at;
    const u64 dots = bits_equal(block, '.');
    const u64 breaks = dots | bits_equal(block, '\n') | bits_equal(block, '\r');
    const u64 known = bits_where(block, [](auto v) HWY_ATTR {
      const auto others = hn::Or(hn::Or(lies_within(v, '-', '-'), lies_within(v, '_', '_')),
                                 hn::Or(lies_within(v, '+', '+'), lies_within(v, '=', '=')));
      return hn::Or(hn::Or(lies_within(v, 'a', 'z'), lies_within(v, '0', '9')), others);
    });
    strays |= (~(known | breaks) | (dots & (breaks << 1 | after_break))) & bits_within(lines, at);
    after_break = breaks >> 63;
  }
  return strays == 0 && !lines.empty();
}

inline void find_dots(std::span<const std::string_view> texts, u64* dots) {
  for (const std::string_view text : texts)
    *dots++ = bits_equal(text.data(), '.') & bits_within(text, 0);
}

inline void match_bytes(std::string_view text, const char* wanted, u64* masks) {
  const char a = wanted[0];
  const char b = wanted[1];
  const char c = wanted[2];
  const char d = wanted[3];
  for (size_t at = 0; at < text.size(); at += 64, masks += 4) {
    const u64 within = bits_within(text, at);
    const char* block = text.data() + at;
    const u64 found[] = {bits_equal(block, a), bits_equal(block, b), bits_equal(block, c),
                         bits_equal(block, d)};
    for (int i = 0; i < 4; ++i) masks[i] = found[i] & within;
  }
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
