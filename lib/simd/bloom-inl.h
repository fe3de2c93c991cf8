// Vector kernels of the `bloom` kind. Highway includes this file once for each target.
#if defined(BITSIEVE_SIMD_BLOOM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_SIMD_BLOOM_INL_H
#undef BITSIEVE_SIMD_BLOOM_INL_H
#else
#define BITSIEVE_SIMD_BLOOM_INL_H
#endif

#include <algorithm>
#include <array>

#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

// Keys go through a tile in groups. A group is addressed, prefetched a few groups later, and
// tested kAhead keys after that, all in one loop, so that hashing hides in the wait for memory.
inline constexpr size_t kGroup = 8;
inline constexpr size_t kAhead = 64;
inline constexpr size_t kLead = kAhead + 2 * kGroup;
inline constexpr size_t kRing = 128;
inline constexpr size_t kTile = 4096;

HWY_INLINE Vector step_lanes(Vector x) {
  return swap_halves(hn::Add(x, multiply_low_halves(x, hn::Set(kWords, kStepFactor))));
}

inline constexpr u64 kPickBits = 0x3f3f3f3f3f3f3f3f;

// Spreads the bytes of `picks` for the words from `first` on, one to a lane.
HWY_INLINE Vector spread(u64 picks, size_t first) {
  constexpr u64 kZeros = 0x8080808080808000;
  const Vector sources = hn::Iota(kWords, kZeros + first);
  return hn::TableLookupBytesOr0(hn::Set(kWords, picks), sources);
}

// `shifts` holds 63 less each pick, so that a left shift brings the picked bit to the sign.
HWY_INLINE bool line_has(const u8* line, u64 shifts) {
  const auto* words = reinterpret_cast<const u64*>(line);
  Vector all = hn::Shl(hn::Load(kWords, words), spread(shifts, 0));
  for (size_t w = lanes(); w < kWordsPerLine; w += lanes()) {
    all = hn::And(all, hn::Shl(hn::Load(kWords, words + w), spread(shifts, w)));
  }
  const hn::RebindToSigned<Words> signs;
  return hn::AllTrue(signs, hn::Lt(hn::BitCast(signs, all), hn::Zero(signs)));
}

HWY_INLINE void line_set(u8* line, u64 shifts) {
  auto* words = reinterpret_cast<u64*>(line);
  for (size_t w = 0; w < kWordsPerLine; w += lanes()) {
    const Vector bits = hn::Shr(hn::Set(kWords, u64{1} << 63), spread(shifts, w));
    hn::Store(hn::Or(hn::Load(kWords, words + w), bits), kWords, words + w);
  }
}

// The lines of the keys that are in flight.
struct Ring {
  HWY_ALIGN u64 offsets[kRing];
  HWY_ALIGN u64 shifts[kRing];
};

// Addresses line number `round` of a vector of hashes.
HWY_INLINE void address(Vector hashes, Geometry geometry, unsigned round, Ring& ring, size_t at) {
  Vector offset = hn::ShiftRight<20>(place_among(hashes, geometry.pages));
  Vector picks = step_lanes(hn::Xor(hashes, hn::Set(kWords, geometry.salt)));
  const Vector in_page = hn::Set(kWords, kPageBytes - 1);
  if (geometry.salt != 0) {
    offset = hn::Or(hn::AndNot(in_page, offset), hn::ShiftRight<52>(picks));
    picks = step_lanes(picks);
  }
  offset = hn::AndNot(hn::Set(kWords, kLineBytes - 1), offset);
  if (round != 0) {
    const Vector hops = multiply_low_halves(hn::Or(hashes, hn::Set(kWords, 1)),
                                            hn::Set(kWords, round * kLineBytes));
    offset = hn::Or(hn::AndNot(in_page, offset), hn::And(in_page, hn::Add(offset, hops)));
    for (unsigned i = 0; i < round; ++i) picks = step_lanes(step_lanes(picks));
  }
  hn::Store(offset, kWords, ring.offsets + at);
  hn::Store(hn::AndNot(picks, hn::Set(kWords, kPickBits)), kWords, ring.shifts + at);
}

// Calls `visit(i, line, shifts)` for each of `count` keys, a multiple of kGroup, and `before(i)`
// ahead of each group. `hashes_at(i)` gives the vector of hashes from key i on.
template <class Hashes, class Before, class Visit>
HWY_INLINE void sweep(Pages pages, Geometry geometry, unsigned round, size_t count,
                      Hashes hashes_at, Before before, Visit visit) {
  Ring ring;
  const auto prepare = [&](size_t at) HWY_ATTR {
    for (size_t i = 0; i < kGroup; i += lanes()) {
      address(hashes_at(at + i), geometry, round, ring, at % kRing + i);
    }
  };
  for (size_t i = 0; i < std::min(count, kLead); i += kGroup) prepare(i);
  for (size_t i = 0; i < std::min(count, kAhead); ++i)
    __builtin_prefetch(pages.at(ring.offsets[i]));
  for (size_t at = 0; at < count; at += kGroup) {
    if (at + kLead < count) prepare(at + kLead);
    before(at);
    const u64* later = ring.offsets + std::min(at + kAhead, count - kGroup) % kRing;
    const u64* offsets = ring.offsets + at % kRing;
    const u64* shifts = ring.shifts + at % kRing;
#pragma GCC unroll 16
    for (size_t i = 0; i < kGroup; ++i) {
      __builtin_prefetch(pages.at(later[i]));
      visit(at + i, pages.at(offsets[i]), shifts[i]);
    }
  }
}

// With fewer instructions, more lookups wait for memory at once. `kLines` is 0 for any number.
template <unsigned kLines>
bool bloom_test_one(const u8* pages, Geometry geometry, u64 hash) {
  const unsigned lines = kLines != 0 ? kLines : geometry.width;
  BloomProbe probe(hash, geometry);
  bool hit = line_has(pages + probe.line() * kLineBytes, ~probe.picks() & kPickBits);
  // The first two lines go without a branch between them, so that their loads overlap.
  for (unsigned round = 1; round < lines && (hit || round == 1); ++round) {
    probe.next();
    hit &= line_has(pages + probe.line() * kLineBytes, ~probe.picks() & kPickBits);
  }
  return hit;
}

inline TestOne bloom_tester(Geometry geometry) {
  if (geometry.width == 1) return bloom_test_one<1>;
  return geometry.width == 2 ? bloom_test_one<2> : bloom_test_one<0>;
}

// For each byte, the positions of its set bits as eight 16-bit
// numbers.
inline constexpr auto kSetBits = [] {
  std::array<std::array<u64, 2>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (u64 bit = 0, found = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) == 0) continue;
      table[byte][found / 4] |= bit << (found % 4 * 16);
      ++found;
    }
  }
  return table;
}();

// A miss nearly always ends at the first line, so each further round takes only the survivors.
// They are gathered some groups after their test: a store whose address waits for a cache miss
// would hold up every load behind it.
template <class Hashes>
HWY_INLINE void test_tile(Pages pages, Geometry geometry, size_t count, Hashes hashes_at,
                          bool* hits) {
  const auto record = [hits](size_t i, const u8* line, u64 shifts)
                          HWY_ATTR { hits[i] = line_has(line, shifts); };
  if (geometry.width == 1) {
    sweep(
        pages, geometry, 0, count, hashes_at, [](size_t) {}, record);
    return;
  }
  HWY_ALIGN u64 hashes[kTile];
  u16 owners[kTile + kGroup];
  size_t left = 0;
  const auto gather = [&](size_t at) HWY_ATTR {
    const u64 passed = (load<u64>(hits + at) * 0x0102040810204080) >> 56;
    const u64 base = at * 0x0001000100010001;
    store(owners + left, kSetBits[passed][0] + base);
    store(owners + left + 4, kSetBits[passed][1] + base);
    left += std::popcount(passed);
  };
  constexpr size_t kLag = 4 * kGroup;
  sweep(
      pages, geometry, 0, count,
      [&](size_t i) HWY_ATTR {
        const Vector some = hashes_at(i);
        hn::Store(some, kWords, hashes + i);
        return some;
      },
      [&](size_t at) HWY_ATTR {
        if (at >= kLag) gather(at - kLag);
      },
      record);
  for (size_t at = count - std::min(count, kLag); at < count; at += kGroup) gather(at);

  const auto survivors = [&](size_t at) HWY_ATTR {
    HWY_ALIGN u64 some[hn::MaxLanes(kWords)];
    for (size_t i = 0; i < lanes(); ++i) some[i] = hashes[owners[at + i]];
    return hn::Load(kWords, some);
  };
  // Few false positives get past one more line, so they are not sifted out again.
  for (; left % kGroup != 0; ++left) owners[left] = owners[0];
  for (unsigned round = 1; round < geometry.width; ++round) {
    sweep(
        pages, geometry, round, left, survivors, [](size_t) {},
        [&](size_t i, const u8* line, u64 shifts)
            HWY_ATTR { hits[owners[i]] &= line_has(line, shifts); });
  }
}

template <bool kMix>
HWY_INLINE void test_keys(const u8* pages, Geometry geometry, u64 salt, std::span<const u64> keys,
                          bool* hits) {
  const size_t whole = keys.size() - keys.size() % kGroup;
  for (size_t at = 0; at < whole; at += kTile) {
    const auto hashes_at = [from = keys.data() + at, salt](size_t i) HWY_ATTR {
      if (i % kGroup == 0) __builtin_prefetch(from + i + 2 * kAhead, 0, 0);
      const Vector some = hn::LoadU(kWords, from + i);
      return kMix ? mix_lanes(some, salt) : some;
    };
    test_tile({const_cast<u8*>(pages)}, geometry, std::min(kTile, whole - at), hashes_at,
              hits + at);
  }
  for (size_t i = whole; i < keys.size(); ++i) {
    hits[i] = bloom_test_one<0>(pages, geometry, kMix ? mix(keys[i] ^ salt) : keys[i]);
  }
}

inline void bloom_test(const u8* pages, Geometry geometry, std::span<const u64> hashes,
                       bool* hits) {
  test_keys<false>(pages, geometry, 0, hashes, hits);
}

inline void bloom_test_integers(const u8* pages, Geometry geometry, u64 salt,
                                std::span<const u64> values, bool* hits) {
  test_keys<true>(pages, geometry, salt, values, hits);
}

inline void bloom_add(Pages pages, Geometry geometry, std::span<const u64> hashes) {
  const size_t whole = hashes.size() - hashes.size() % kGroup;
  for (size_t at = 0; at < whole; at += kTile) {
    for (unsigned round = 0; round < geometry.width; ++round) {
      sweep(
          pages, geometry, round, std::min(kTile, whole - at),
          [from = hashes.data() + at](size_t i) HWY_ATTR { return hn::LoadU(kWords, from + i); },
          [](size_t) {}, [](size_t, u8* line, u64 shifts) HWY_ATTR { line_set(line, shifts); });
    }
  }
  for (const u64 hash : hashes.subspan(whole)) {
    BloomProbe probe(hash, geometry);
    for (unsigned round = 0; round < geometry.width; ++round, probe.next()) {
      line_set(pages.at(probe.line() * kLineBytes), ~probe.picks() & kPickBits);
    }
  }
}

inline void mix_integers(std::span<const u64> values, u64 salt, u64* hashes) {
  size_t i = 0;
  for (; i + lanes() <= values.size(); i += lanes()) {
    hn::StoreU(mix_lanes(hn::LoadU(kWords, values.data() + i), salt), kWords, hashes + i);
  }
  for (; i < values.size(); ++i) hashes[i] = mix(values[i] ^ salt);
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
