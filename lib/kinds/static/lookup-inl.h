// Lookups in ribbon pages. Highway includes this file once for each target.
#if defined(BITSIEVE_STATIC_LOOKUP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_STATIC_LOOKUP_INL_H
#undef BITSIEVE_STATIC_LOOKUP_INL_H
#else
#define BITSIEVE_STATIC_LOOKUP_INL_H
#endif

#include "kinds/static/equation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

// Calls `work` with the width as a constant, or with 0 for any that is split.
template <class Work>
auto with_width(Geometry geometry, Work work) {
  if (geometry.width == 8) return work.template operator()<8>();
  if (geometry.width == 16) return work.template operator()<16>();
  return geometry.width == 24 ? work.template operator()<24>() : work.template operator()<0>();
}

#if HWY_TARGET == HWY_SCALAR

template <u32 kWidth, bool kWhole>
u64 residue_of(const u8* words, u32 code, Geometry geometry, u64 hash) {
  return ribbon_residue(words, code, geometry, hash);
}

inline size_t test_blocks(const u8*, Geometry, const u64*, std::span<const u64>, bool*) {
  return 0;
}

#else

// The products of up to 16 columns with an equation's coefficients, which `factor(i)` gives for
// group i. The parity of each is its result.
template <class Tag, class Offset, class Factor>
HWY_INLINE hn::Vec<Tag> products(Tag tag, const u16* words, Offset offset, Factor factor) {
  const auto term = [&](u32 i)
                        HWY_ATTR { return hn::And(hn::LoadU(tag, words + offset(i)), factor(i)); };
  return hn::Xor(hn::Xor(hn::Xor(term(0), term(1)), term(2)), term(3));
}

// `kWidth` is 0 for any. Unless `kWhole`, only whether it is zero counts.
template <u32 kWidth, bool kWhole>
HWY_INLINE u64 residue_of(const u8* words, u32 code, Geometry geometry, u64 hash) {
  const u32 width = kWidth != 0 ? kWidth : geometry.width;
  const RibbonPage page(code >> kSeedBits, width);
  const Equation equation(hash, code, geometry);
  const hn::CappedTag<u16, kWidth != 0 && kWidth % 16 == 0 ? 16 : 8> tag;
  const u64 used = (u64{1} << page.columns_from(equation.start)) - 1;
  u64 wrong = equation.fingerprint;
  for (size_t column = 0; column < width; column += hn::Lanes(tag)) {
    const auto sums = products(
        tag, reinterpret_cast<const u16*>(words),
        [&](u32 i) { return page.offset(equation.start + i, column); },
        [&](u32 i) HWY_ATTR { return hn::Set(tag, equation.coefficients >> 16 * i); });
    wrong ^= bits_of(tag, is_odd(tag, sums)) << column;
    if (!kWhole && kWidth == 0 && column == 0 && static_cast<u8>(wrong & used) != 0) return 1;
  }
  return wrong & used;
}

inline constexpr size_t kBlock = 16;

enum class Columns { all, head, rest };
// Where the pages are likely to be. A prefetch that comes too early pushes out what is in use.
enum class Reach { own_cache, shared_cache, memory };

// Keys go through the steps in blocks. Each step works on another block than the one before it, so
// that none waits for memory, or for its own stores. It tests `kWidth` columns, or with 0 any
// number.
template <u32 kWidth, Reach kReach, Columns kPart = Columns::all>
class RibbonPipeline {
 public:
  RibbonPipeline(const u8* pages, Geometry geometry)
      : pages_(pages), table_(ribbon_table(pages, geometry)), geometry_(geometry) {}

  // With a salt, the keys are integers, and else hashes.
  HWY_NOINLINE void run(const u64* keys, size_t blocks, const u64* salt, bool* hits) {
    // Copies, which no store can alias, so that they stay in registers.
    const RibbonPipeline own = *this;
    const bool mixes = salt != nullptr;
    const u64 key_salt = mixes ? *salt : 0;
    std::array<Block, kFar ? 16 : 8> ring;
    alignas(kLineBytes) u16 sums[kMostPlanes * kPlane * kBlock];
    const auto advance = [&](size_t step, auto steady) HWY_ATTR __attribute__((always_inline)) {
      const auto at = [&](size_t lag) -> Block& { return ring[(step - lag) % ring.size()]; };
      const auto due = [&](size_t lag) { return steady || step - lag < blocks; };
      // Spread out, since a burst of prefetches would stall the work that could hide them.
      const auto fetch_some = [&](size_t from, size_t to) HWY_ATTR __attribute__((always_inline)) {
        if (kFar && due(kCodes + 3)) own.fetch(at(kCodes + 3), from, to);
      };
      if (due(0)) own.find_pages(at(0), keys + step * kBlock, mixes, key_salt);
      fetch_some(0, 2);
      if (kFar && due(1)) own.fetch_codes(at(1));
      if (due(kCodes)) own.read_codes(at(kCodes));
      fetch_some(2, 3);
      if (due(kCodes + 1)) own.mix_in_codes(at(kCodes + 1));
      fetch_some(3, 5);
      if (due(kCodes + 2)) own.address(at(kCodes + 2));
      fetch_some(5, 6);
      if (due(kLag + 2)) own.judge(at(kLag + 2), hits + (step - kLag - 2) * kBlock);
      fetch_some(6, 7);
      if (due(kLag + 1)) own.take_parities(at(kLag + 1), sums);
      fetch_some(7, 8);
#pragma GCC unroll 8
      for (size_t i = 0; i < kBlock; i += 2) {
        if (due(kLag)) own.multiply(at(kLag), i, i + 2, sums);
        fetch_some(8 + i / 2, 9 + i / 2);
      }
    };
    for (size_t step = 0; step < blocks + kLag + 2; ++step) {
      for (; step >= kLag + 2 && step < blocks; ++step) advance(step, std::true_type());
      advance(step, std::false_type());
    }
  }

 private:
  static constexpr u32 kPlane = 16;  // Columns go this many at a time, and the last eight alone.
  static constexpr u32 kMostPlanes = 4;
  static constexpr bool kFar = kReach != Reach::own_cache;
  // The steps that read a key's code, and its words.
  static constexpr size_t kCodes = 1 + static_cast<size_t>(kReach);
  static constexpr size_t kLag = kCodes + (kFar ? 5 + static_cast<size_t>(kReach) : 3);

  struct alignas(kLineBytes) Block {
    u64 hashes[kBlock];
    u64 pages[kBlock];
    u32 codes[kBlock];
    u32 offsets[kSpan][kBlock];
    u32 coefficients[kSpan][kBlock];  // Each twice, since a load can broadcast only a u32.
    u32 fingerprint[2][kBlock];
    u32 columns[kBlock];
    u32 wide[kBlock];
    u8 parities[kMostPlanes][2 * kBlock + 16];
  };

  u32 width() const {
    return kWidth != 0 ? kWidth : geometry_.width - kHeadColumns;
  }
  u32 page_width() const {
    return kPart == Columns::all ? kWidth : geometry_.width;
  }
  u32 end_column() const {
    return kPart == Columns::rest ? kHeadColumns + width() : kWidth;
  }

  HWY_INLINE void find_pages(Block& block, const u64* keys, bool mixes, u64 salt) const {
    __builtin_prefetch(keys + 8 * kBlock, 0, 0);
    __builtin_prefetch(keys + 8 * kBlock + 8, 0, 0);
    for (size_t i = 0; i < kBlock; i += lanes()) {
      Vector hashes = hn::LoadU(kWords, keys + i);
      if (mixes) hashes = mix_lanes(hashes, salt);
      hn::Store(hashes, kWords, block.hashes + i);
      hn::Store(hn::ShiftRight<32>(place_among(hashes, geometry_.pages)), kWords, block.pages + i);
    }
  }

  HWY_INLINE void fetch_codes(const Block& block) const {
    if (geometry_.pages < kCachedTable) return;
#pragma GCC unroll 16
    for (const u64 page : block.pages) prefetch(table_ + page);
  }

  HWY_INLINE void read_codes(Block& block) const {
#pragma GCC unroll 16
    for (size_t i = 0; i < kBlock; ++i)
      block.codes[i] = opaque(static_cast<u32>(table_[block.pages[i]]));
  }

  HWY_INLINE void mix_in_codes(Block& block) const {
    const hn::RebindToSigned<Halves> ints;
    const hn::RebindToFloat<Halves> floats;
    const size_t count = hn::Lanes(kHalves);
    for (size_t i = 0; i < kBlock; i += count) {
      const Half first = hn::Load(kHalves, reinterpret_cast<const u32*>(block.hashes + i));
      const Half second = hn::Load(kHalves, reinterpret_cast<const u32*>(block.hashes + i) + count);
      const Half code = hn::And(hn::Load(kHalves, block.codes + i), all(kCodeMask));
      Half x, y;
      fingerprint_of(hn::ConcatEven(kHalves, second, first), hn::ConcatOdd(kHalves, second, first),
                     code, geometry_, x, y);
      put(code, block.codes + i);
      put(x, block.fingerprint[0] + i);
      put(y, block.fingerprint[1] + i);
      // For numbers this small, a float's quotient has the right whole part.
      const Half others = hn::Sub(groups_of(code), all(1));
      const u32 room = kRibbonWords - page_width();
      const auto quotient = hn::Div(hn::Set(floats, static_cast<float>(room)),
                                    hn::ConvertTo(floats, hn::BitCast(ints, others)));
      const Half columns =
          hn::Min(hn::BitCast(kHalves, hn::ConvertTo(ints, quotient)), all(end_column()));
      put(columns, block.columns + i);
      put(hn::IfThenZeroElse(hn::Eq(columns, all(end_column())),
                             hn::Sub(all(room), hn::Mul(columns, others))),
          block.wide + i);
    }
  }

  HWY_INLINE void address(Block& block) const {
    for (size_t i = 0; i < kBlock; i += hn::Lanes(kHalves)) {
      const Half y = hn::Load(kHalves, block.fingerprint[1] + i);
      const Half x = hn::Load(kHalves, block.fingerprint[0] + i);
      Half z, w;
      coefficients_of(x, y, z, w);
      const auto put_twice = [&](Half both, u32* low, u32* high) HWY_ATTR {
        put(hn::Or(hn::ShiftLeft<16>(both), hn::And(both, all(0xffff))), low + i);
        put(hn::Or(hn::ShiftRight<16>(both), hn::AndNot(all(0xffff), both)), high + i);
      };
      put_twice(z, block.coefficients[0], block.coefficients[1]);
      put_twice(w, block.coefficients[2], block.coefficients[3]);

      Half columns = hn::Load(kHalves, block.columns + i);
      Half wide = hn::Load(kHalves, block.wide + i);
      const Half groups = groups_of(hn::Load(kHalves, block.codes + i));
      const Half start = start_of(y, groups);
      Half narrow = hn::Zero(kHalves);
      if constexpr (kPart == Columns::rest) {
        // A page that is too full to have a head has nothing more to test.
        const auto is_split = hn::Gt(columns, all(kHeadColumns - 1));
        narrow = hn::IfThenElseZero(is_split, hn::Mul(groups, all(kHeadColumns)));
        wide = hn::IfThenElseZero(is_split, wide);
        columns = hn::IfThenElseZero(is_split, hn::Sub(columns, all(kHeadColumns)));
        put(hn::Or(hn::ShiftRight<kHeadColumns>(x), hn::ShiftLeft<32 - kHeadColumns>(y)),
            block.fingerprint[0] + i);
        put(hn::ShiftRight<kHeadColumns>(y), block.fingerprint[1] + i);
      }
      narrow = hn::Add(narrow, hn::Mul(start, columns));
      for (u32 group = 0; group < kSpan; ++group, narrow = hn::Add(narrow, columns))
        put(hn::Add(narrow, hn::Min(hn::Add(start, all(group)), wide)), block.offsets[group] + i);
      const Half beyond = hn::Sub(hn::Add(start, all(kSpan - 1)), wide);
      put(hn::Add(columns, hn::ShiftRight<31>(beyond)), block.columns + i);
    }
  }

  static HWY_INLINE void put(Half values, u32* to) {
    hn::Store(values, kHalves, to);
  }
  // An empty page is read like the smallest, and its answers are dropped.
  static HWY_INLINE Half groups_of(Half code) {
    return hn::Max(hn::ShiftRight<kSeedBits>(code), all(kSpan));
  }

  const u16* words_of(const Block& block, size_t i) const {
    return reinterpret_cast<const u16*>(pages_ + block.pages[i] * kPageBytes);
  }

  // Every line that a load will touch, or that load would stall all that come after it.
  HWY_INLINE void fetch(const Block& block, size_t from, size_t to) const {
#pragma GCC unroll 16
    for (size_t i = from; i < to; ++i) {
      const u16* const first = words_of(block, i) + block.offsets[0][i];
      const u16* const last = words_of(block, i) + block.offsets[kSpan - 1][i] + width() - 1;
      for (u32 words = 0; words < kSpan * width(); words += kLineBytes / 2)
        prefetch(kWidth != 0 ? first + words : std::min(first + words, last));
      prefetch(last);
    }
  }

  template <u32 kColumns>
  HWY_INLINE void multiply(const Block& block, size_t from, size_t to, u32 column,
                           u16* sums) const {
    const hn::CappedTag<u16, kColumns> tag;
#pragma GCC unroll 16
    for (size_t i = from; i < to; ++i) {
      for (size_t part = 0; part < kColumns; part += hn::Lanes(tag)) {
        hn::Store(products(
                      tag, words_of(block, i) + column + part,
                      [&](u32 group) { return block.offsets[group][i]; },
                      [&](u32 group) HWY_ATTR {
                        return hn::BitCast(tag, hn::Set(hn::Repartition<u32, decltype(tag)>(),
                                                        block.coefficients[group][i]));
                      }),
                  tag, sums + column * kBlock + i * kColumns + part);
      }
    }
  }

  HWY_INLINE void multiply(const Block& block, size_t from, size_t to, u16* sums) const {
    u32 column = 0;
    for (; column + kPlane <= width(); column += kPlane)
      multiply<kPlane>(block, from, to, column, sums);
    if (column != width()) multiply<kPlane / 2>(block, from, to, column, sums);
  }

  HWY_INLINE void take_parities(Block& block, const u16* sums) const {
    const hn::CappedTag<u16, 32> tag;
    for (u32 column = 0; column < width(); column += 8) {
      u8* const bits = block.parities[column / kPlane] + column % kPlane * kBlock / 8;
      for (size_t i = 0; i < 8 * kBlock; i += hn::Lanes(tag))
        hn::StoreMaskBits(tag, is_odd(tag, hn::Load(tag, sums + column * kBlock + i)),
                          bits + i / 8);
    }
  }

  HWY_INLINE void judge(const Block& block, bool* hits) const {
    const hn::RebindToSigned<Halves> ints;
    const hn::Rebind<u8, Halves> bytes;
    const hn::Rebind<u16, Halves> pairs;
    for (size_t i = 0; i < kBlock; i += hn::Lanes(kHalves)) {
      const Half columns = hn::Load(kHalves, block.columns + i);
      const Half code = hn::Load(kHalves, block.codes + i);
      Half wrong = hn::ShiftRight<31>(hn::Sub(code, all(kLeastCode)));
      for (u32 column = 0; column < width(); column += kPlane) {
        const u8* const bits = block.parities[column / kPlane];
        const Half found =
            column + kPlane <= width()
                ? hn::PromoteTo(kHalves, hn::LoadU(pairs, reinterpret_cast<const u16*>(bits) + i))
                : hn::PromoteTo(kHalves, hn::LoadU(bytes, bits + i));
        const Half wanted =
            hn::ShiftRightSame(hn::Load(kHalves, block.fingerprint[column / 32] + i), column % 32);
        const Half count =
            hn::Min(hn::Sub(hn::Max(columns, all(column)), all(column)), all(kPlane));
        wrong =
            hn::Or(wrong, hn::And(hn::Xor(found, wanted), hn::Sub(hn::Shl(all(1), count), all(1))));
      }
      const Half hit = hn::Sub(all(1), hn::Min(wrong, all(1)));
      hn::StoreU(hn::DemoteTo(bytes, hn::BitCast(ints, hit)), bytes,
                 reinterpret_cast<u8*>(hits + i));
    }
  }

  // With fewer pages, the table stays so near that a prefetch costs more than it saves.
  static constexpr u32 kCachedTable = 4096;

  const u8* pages_;
  const u64* table_;
  Geometry geometry_;
};

// Tests the other columns of a split page, for the keys that its head has let through.
inline void test_rest(const u8* pages, Geometry geometry, const u64* salt,
                      std::span<const u64> keys, bool* hits) {
  constexpr size_t kTile = 2048;
  std::array<u64, kTile + kBlock> left;
  std::array<bool*, kTile + 1> owners;
  std::array<bool, kTile + kBlock> passed;
  for (size_t at = 0; at < keys.size();) {
    size_t count = 0;
    for (; at < keys.size() && count < kTile; count += hits[at++] ? 1 : 0) {
      left[count] = keys[at];
      owners[count] = hits + at;
    }
    if (count == 0) return;
    std::fill_n(&left[count], kBlock, left[0]);
    const auto run = [&]<u32 kWidth>() {
      RibbonPipeline<kWidth, Reach::memory, Columns::rest>(pages, geometry)
          .run(left.data(), ceil_div(count, kBlock), salt, passed.data());
    };
    geometry.width == 32   ? run.operator()<24>()
    : geometry.width == 40 ? run.operator()<32>()
                           : run.operator()<0>();
    for (size_t i = 0; i < count; ++i) *owners[i] = passed[i];
  }
}

// Returns how many keys it has answered.
inline size_t test_blocks(const u8* pages, Geometry geometry, const u64* salt,
                          std::span<const u64> keys, bool* hits) {
  constexpr u32 kOwnCachePages = 128;
  constexpr u32 kSharedCachePages = 8192;
  const size_t blocks = keys.size() / kBlock;
  if (blocks == 0) return 0;
  with_width(geometry, [&]<u32 kWidth>() {
    constexpr u32 kFirst = kWidth != 0 ? kWidth : kHeadColumns;
    constexpr Columns kPart = kWidth != 0 ? Columns::all : Columns::head;
    const auto run = [&]<Reach kReach>() {
      RibbonPipeline<kFirst, kReach, kPart>(pages, geometry).run(keys.data(), blocks, salt, hits);
    };
    if (geometry.pages < kOwnCachePages) {
      run.template operator()<Reach::own_cache>();
    } else if (kFirst != 8 || geometry.pages >= kSharedCachePages) {
      run.template operator()<Reach::memory>();
    } else if constexpr (kFirst == 8) {
      run.template operator()<Reach::shared_cache>();
    }
    if (kWidth == 0) test_rest(pages, geometry, salt, keys.first(blocks * kBlock), hits);
  });
  return blocks * kBlock;
}

#endif

template <u32 kWidth>
bool ribbon_test_one(const u8* pages, Geometry geometry, u64 hash) {
  const u64 number = scale(hash, geometry.pages);
  const u32 code = ribbon_table(pages, geometry)[number] & kCodeMask;
  if (code < kLeastCode) [[unlikely]]
    return false;
  return residue_of<kWidth, false>(pages + number * kPageBytes, code, geometry, hash) == 0;
}

inline u64 ribbon_read(const u8* words, u32 code, Geometry geometry, u64 hash) {
  return residue_of<0, true>(words, code, geometry, hash);
}

inline TestOne ribbon_tester(Geometry geometry) {
  return with_width(geometry, []<u32 kWidth>() -> TestOne { return ribbon_test_one<kWidth>; });
}

inline void ribbon_test(const u8* pages, Geometry geometry, std::span<const u64> hashes,
                        bool* hits) {
  for (size_t i = test_blocks(pages, geometry, nullptr, hashes, hits); i < hashes.size(); ++i)
    hits[i] = ribbon_tester(geometry)(pages, geometry, hashes[i]);
}

inline void ribbon_test_integers(const u8* pages, Geometry geometry, u64 salt,
                                 std::span<const u64> values, bool* hits) {
  for (size_t i = test_blocks(pages, geometry, &salt, values, hits); i < values.size(); ++i)
    hits[i] = ribbon_tester(geometry)(pages, geometry, mix(values[i] ^ salt));
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
