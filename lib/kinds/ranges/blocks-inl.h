// Searching and decoding blocks. Highway includes this file once for each target.
#if defined(BITSIEVE_RANGES_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_RANGES_BLOCKS_INL_H
#undef BITSIEVE_RANGES_BLOCKS_INL_H
#else
#define BITSIEVE_RANGES_BLOCKS_INL_H
#endif

#include "kinds/ranges/ranges_kernels.h"
#include "simd/text-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

// The place of the set bit that has so many below it.
HWY_INLINE u32 select_bit(u64 bits, u32 below) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  return std::countr_zero(_pdep_u64(u64{1} << below % 64, bits));
#else
  u32 place = 0;
  for (u32 width = 32; width != 0; width /= 2) {
    const u32 count = std::popcount(bits >> place & ((u64{1} << width) - 1));
    place += count <= below ? width : 0;
    below -= count <= below ? count : 0;
  }
  return place;
#endif
}

// The place after so many zeros from bit `from` on. It looks at little beyond bit `end`.
HWY_INLINE u32 skip_zeros(const u8* bytes, u32 from, u32 zeros, u32 end) {
  // They nearly always lie within these words, which are counted without a branch.
  constexpr u32 kWords = 5;
  u32 at = from / 8;
  u32 below = zeros + from % 8 - 1;
  for (u64 before = (1U << from % 8) - 1;; before = 0, at += 8 * kWords) {
    u32 word = 0;
    u32 passed = 0;
    u32 total = 0;
#pragma GCC unroll 5
    for (size_t i = 0; i < kWords; ++i) {
      const u32 count = std::popcount(~load<u64>(bytes + at + 8 * i) | (i == 0 ? before : 0));
      const auto is_passed = static_cast<u32>((total += count) <= below);
      word += is_passed;
      passed += count & -is_passed;
    }
    below -= passed;
    if (((word == kWords) & (zeros != 0)) && 8 * at < end) [[unlikely]]
      continue;
    const u32 place = 8 * at + 64 * word +
                      select_bit(~load<u64>(bytes + at + size_t{8} * word) |
                                     (before & -static_cast<u64>(word == 0)),
                                 below) +
                      1;
    return from + ((place - from) & -static_cast<u32>(zeros != 0));
  }
}

// A lookup between its steps, each of which waits for other memory.
struct Search {
  const u8* page;
  u128 low;
  u32 bucket;
  u32 place;  // In the high bits.
  u32 highs_at;
  u32 lows_at;
  u16 numbers;
  u8 low_bits;
  bool is_edges;
  u8 owner;
  u8 set_bits;
};

struct Place {
  u32 reached;  // So many numbers are not above the value.
  bool hit;
};

// Of the last number that was reached.
HWY_INLINE u64 set_at(const u8* sets, u32 width, bool is_edges, u32 reached) {
  return bits_from(sets, ((reached - 1) >> (is_edges ? 1 : 0)) * width) & ((u64{1} << width) - 1);
}

// For a crowded bucket, or wide low bits.
inline HWY_NOINLINE Place search_bucket(const Search& search, u32 rank) {
  u32 end = rank;
  for (u32 ones = kNarrowBits; ones == kNarrowBits && end < search.numbers; end += ones)
    ones = std::countr_one(bits_from(search.page + search.highs_at, search.bucket + end) &
                           ((u64{1} << kNarrowBits) - 1));
  end = std::min<u32>(end, search.numbers);
  bool equal = false;
  while (rank < end) {
    const u32 middle = (rank + end) / 2;
    const u128 low = low_at(search.page + search.lows_at, middle, search.low_bits);
    equal |= low == search.low;
    low <= search.low ? rank = middle + 1 : end = middle;
  }
  return {rank, search.is_edges ? rank % 2 != 0 : equal};
}

HWY_INLINE Place compare_lows(const Search& search) {
  constexpr u32 kUsual = 3;
  const u32 rank = search.place - search.bucket;
  const u32 count = std::countr_one(bits_from(search.page + search.highs_at, search.place));
  if (count > kUsual || search.low_bits > kNarrowBits) [[unlikely]]
    return search_bucket(search, rank);
  const auto wanted = static_cast<u64>(search.low);
  u32 reached = rank;
  u32 equal = 0;

#pragma GCC unroll 3
  for (u32 i = 0; i < kUsual; ++i) {
    const u64 low = bits_from(search.page + search.lows_at, (rank + i) * search.low_bits) &
                    ((u64{1} << search.low_bits) - 1);
    reached += static_cast<u32>(i < count) & static_cast<u32>(low <= wanted);
    equal |= static_cast<u32>(i < count) & static_cast<u32>(low == wanted);
  }
  return {reached, ((search.is_edges ? reached : equal) & 1) != 0};
}

inline size_t test_pages(const u8* pages, const u32* numbers, std::span<const u128> values,
                         bool* hits, u64* sets) {
  std::array<Search, 64> searches;
  // The starts of pages share their sets in the cache, so few can wait there.
  constexpr size_t kAhead = 10;
  const auto fetch = [&](size_t i) {
    const u8* const page = pages + numbers[std::min(i, values.size() - 1)] * kPageBytes;
    prefetch(page);
    prefetch(page + kLineBytes);
  };
  for (size_t i = 0; i < std::min(kAhead, values.size()); ++i) fetch(i);
  size_t count = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    fetch(i + kAhead);
    const u8* const page = pages + numbers[i] * kPageBytes;
    const u128 value = values[i];
    u32 index = 0;
    for (u32 left = blocks_in(page); left > 1; left -= left / 2)
      index += left / 2 & -static_cast<u32>(block_at(page, index + left / 2).first <= value);
    const Block& block =
        *reinterpret_cast<const Block*>(page + kDirectoryAt + index * sizeof(Block));
    if (blocks_in(page) == 0 || !block.is_possible()) [[unlikely]]
      return i;
    u128 low = value - block.first;
    u64 high = 0;
    // Then a number within the block has at most 64 bits.
    if (block.low_bits <= 48) [[likely]] {
      high = static_cast<u64>(low) >> block.low_bits | -static_cast<u64>(high_half(low) != 0);
      low = static_cast<u64>(low) & ((u64{1} << block.low_bits) - 1);
    } else {
      high = static_cast<u64>(std::min<u128>(low >> block.low_bits, kMaxU64));
      low &= low_mask(block.low_bits);
    }
    const bool is_within = (value >= block.first) & (high < block.buckets);
    const u32 bucket = static_cast<u32>(high) & -static_cast<u32>(is_within);
    if (sets != nullptr) sets[i] = 0;
    if (block.form == BlockForm::bits) {
      hits[i] = is_within & ((page[block.start + bucket / 8] >> bucket % 8 & 1) != 0);
      continue;
    }
    const bool is_edges = block.form == BlockForm::edges;
    hits[i] = is_edges & (value >= block.first) & (block.numbers % 2 != 0);
    if (sets != nullptr && hits[i])
      sets[i] = set_at(page + block.sets_at(), block.set_bits, true, block.numbers);
    const size_t sample = bucket / kSampledBuckets;
    const u32 place = sample * kSampledBuckets +
                      std::min<u32>(load<u16>(page + block.start + 2 * sample), block.numbers);
    searches[count] = {page,
                       low,
                       bucket,
                       place,
                       block.highs_at(),
                       block.lows_at(),
                       block.numbers,
                       block.low_bits,
                       is_edges,
                       static_cast<u8>(i),
                       block.set_bits};
    prefetch(page + block.highs_at() + place / 8);
    prefetch(page + block.highs_at() + place / 8 + 39);
    count += is_within ? 1 : 0;
  }
  const std::span left(searches.data(), count);
  for (Search& search : left) {
    const u32 end = search.bucket + search.numbers;
    const u32 place = skip_zeros(search.page + search.highs_at, search.place,
                                 search.bucket % kSampledBuckets, end);
    search.place = std::clamp(place, search.bucket, end);
    const u8* const low =
        search.page + search.lows_at + (search.place - search.bucket) * search.low_bits / 8;
    prefetch(low);
    prefetch(low + search.low_bits / 4 + 7);
  }
  for (const Search& search : left) {
    const Place place = compare_lows(search);
    hits[search.owner] = place.hit;
    if (sets == nullptr || !place.hit) continue;
    sets[search.owner] =
        set_at(search.page + search.lows_at + (search.numbers * search.low_bits + 7) / 8,
               search.set_bits, search.is_edges, std::min<u32>(place.reached, search.numbers));
  }
  return values.size();
}

#if HWY_TARGET != HWY_SCALAR
// Eight numbers take whole bytes, so each eight are cut out of a load in the same way.
HWY_INLINE void join_in_eights(const u8* lows, u32 width, u32 numbers, const u32* places, i64 bias,
                               i64* members) {
  const hn::CappedTag<u64, 8> tag;
  const hn::Repartition<u32, decltype(tag)> halves;
  const size_t lanes = hn::Lanes(tag);
  for (size_t part = 0; part < 8; part += lanes) {
    std::array<u32, 16> picks{};
    std::array<u64, 8> shifts{};
    for (size_t i = 0; i < lanes; ++i) {
      const size_t bit = part * width % 8 + i * width;
      picks[2 * i] = bit / 32;
      picks[2 * i + 1] = bit / 32 + 1;
      shifts[i] = bit % 32;
    }
    const auto table = hn::SetTableIndices(halves, picks.data());
    const auto shift = hn::LoadU(tag, shifts.data());
    const auto mask = hn::Set(tag, (u64{1} << width) - 1);
    auto rank = hn::Iota(tag, part);
    const u8* from = lows + part * width / 8;
    for (size_t i = part; i < numbers;
         i += 8, from += width, rank = hn::Add(rank, hn::Set(tag, 8))) {
      const auto some = hn::BitCast(
          tag, hn::TableLookupLanes(hn::LoadU(halves, reinterpret_cast<const u32*>(from)), table));
      const auto high = hn::Sub(
          hn::PromoteTo(tag, hn::LoadU(hn::Rebind<u32, decltype(tag)>(), places + i)), rank);
      const auto number = hn::Or(hn::ShiftLeftSame(high, static_cast<int>(width)),
                                 hn::And(hn::Shr(some, shift), mask));
      hn::StoreU(hn::Add(number, hn::Set(tag, bias)), tag, reinterpret_cast<u64*>(members + i));
    }
  }
}
#endif

inline bool decode_values(const u8* page, const Block& block, i64 bias, u32* places, i64* members) {
  const u8* const highs = page + block.highs_at();
  const u32 end = block.numbers + block.buckets;
  u32* out = places;
#if HWY_TARGET == HWY_AVX3
  const hn::ScalableTag<u32> tag;
  auto place = hn::Iota(tag, 0);
#endif
  for (u32 bit = 0; bit < end; bit += 64) {
    const u64 bits =
        load<u64>(highs + bit / 8) & (end - bit < 64 ? (u64{1} << (end - bit)) - 1 : kMaxU64);
#if HWY_TARGET == HWY_AVX3
#pragma GCC unroll 4
    for (u32 part = 0; part < 64; part += 16) {
      const u64 some = bits >> part & 0xffff;
      hn::StoreU(hn::Compress(place, hn::LoadMaskBits(tag, reinterpret_cast<const u8*>(&some))),
                 tag, out);
      place = hn::Add(place, hn::Set(tag, 16));
      out += std::popcount(some);
    }
#else
    out = write_set_bits(bits, bit, out);
#endif
  }
  const u32 numbers = block.numbers;
  if (out - places != numbers) return false;
  const u8* const lows = page + block.lows_at();
  const u32 width = block.low_bits;

#if HWY_TARGET != HWY_SCALAR
  if (width <= 32) {
    join_in_eights(lows, width, numbers, places, bias, members);
    return true;
  }
#endif
  const u64 mask = (u64{1} << width) - 1;
  for (u32 i = 0, bit = 0; i < numbers; ++i, bit += width)
    members[i] =
        bias + static_cast<i64>(u64{places[i] - i} << width | (bits_from(lows, bit) & mask));
  return true;
}

// Compares a vector of each list in all pairs, and moves on in the one that ends lower.
inline u64 count_common(std::span<const i64> a, i64 bias, std::span<const i64> b) {
  const hn::CappedTag<i64, 8> tag;
  const size_t lanes = hn::Lanes(tag);
  auto counts = hn::Zero(tag);
  size_t i = 0;
  size_t j = 0;
  while (i + lanes <= a.size() && j + lanes <= b.size()) {
    const auto some = hn::Add(hn::LoadU(tag, a.data() + i), hn::Set(tag, bias));
    auto equal = hn::Eq(some, hn::Set(tag, b[j]));
    for (size_t k = 1; k < lanes; ++k) equal = hn::Or(equal, hn::Eq(some, hn::Set(tag, b[j + k])));
    counts = hn::Sub(counts, hn::VecFromMask(tag, equal));
    const i64 a_last = a[i + lanes - 1] + bias;
    const i64 b_last = b[j + lanes - 1];
    i += lanes & -static_cast<size_t>(a_last <= b_last);
    j += lanes & -static_cast<size_t>(b_last <= a_last);
  }
  u64 count = hn::GetLane(hn::SumOfLanes(tag, counts));
  while (i < a.size() && j < b.size()) {
    const i64 ours = a[i] + bias;
    const i64 theirs = b[j];
    count += ours == theirs ? 1 : 0;
    i += ours <= theirs ? 1 : 0;
    j += theirs <= ours ? 1 : 0;
  }
  return count;
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
