// Solving a ribbon page. Highway includes this file once for each target.
#if defined(BITSIEVE_STATIC_SOLVE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITSIEVE_STATIC_SOLVE_INL_H
#undef BITSIEVE_STATIC_SOLVE_INL_H
#else
#define BITSIEVE_STATIC_SOLVE_INL_H
#endif

#include <numeric>
#include <utility>

#include "kinds/static/equation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bitsieve::HWY_NAMESPACE {

// Gauss-Jordan elimination, a group at a time, on all the equations that reach the group at once.
// An equation is a row of `kPlanes` u32s: two of coefficients, and the rest of its fingerprint.
template <unsigned kPlanes>
class RibbonSolver {
 public:
  RibbonSolver(RibbonSystem& system, u32 code, Geometry geometry)
      : system_(system), code_(code), geometry_(geometry), groups_(code >> kSeedBits) {
    const size_t stride = size_t{groups_} * kGroupSlots + kMostRows;
    if (system.scratch.size() < (5 + kPlanes) * stride)
      system.scratch.resize((5 + kPlanes) * stride);
    u32* next = system.scratch.data();
    for (u32** array : {&starts_, &ends_, &sorted_low_, &sorted_high_, &sorted_residues_})
      *array = std::exchange(next, next + stride);
    pivots_ = next;
  }

  bool solve(u16* words) {
    if (system_.keys > size_t{groups_} * kGroupSlots || !is_even_enough()) return false;
    sort_by_start();
    if (!eliminate()) return false;
    substitute(words);
    return true;
  }

 private:
  static constexpr size_t kMostRows = kSpan * kGroupSlots;
  // Each row short of kMostRows halves the chance that they depend on each other.
  static constexpr u32 kLongestQueue = 61;

  // Equations queue for the unknowns of their groups. To see how long the queue gets takes a
  // twentieth of the time of an elimination, and turns down most codes.
  bool is_even_enough() {
    const size_t keys = system_.keys;
    const u32* const low = system_.halves[0].data();
    const u32* const high = system_.halves[1].data();
    const Half code = all(code_);
    const Half groups = all(groups_);
    const Geometry geometry = geometry_;
    u32* const starts = starts_;
    u32* const ends = ends_;
    for (size_t i = 0; i < keys; i += hn::Lanes(kHalves)) {
      Half x, y;
      fingerprint_of(hn::LoadU(kHalves, low + i), hn::LoadU(kHalves, high + i), code, geometry, x,
                     y);
      hn::StoreU(start_of(y, groups), kHalves, starts + i);
    }
    std::fill_n(ends, groups_, 0);
#pragma GCC unroll 4
    for (size_t i = 0; i < keys; ++i) ++ends[starts[i]];
    u32 queue = 0;
    for (u32 group = 0; group + kSpan <= groups_; ++group) {
      queue = std::max(queue, kGroupSlots) - kGroupSlots + ends[group];
      if (queue > kLongestQueue) return false;
    }
    return true;
  }

  // Afterwards `ends_` has where the keys of each group end.
  void sort_by_start() {
    const u32* const low = system_.halves[0].data();
    const u32* const high = system_.halves[1].data();
    u32* const ends = ends_;
    const u32* const residues = system_.residues.data();
    std::exclusive_scan(ends, ends + groups_, ends, 0U);
    for (size_t i = 0, keys = system_.keys; i < keys; ++i) {
      const u32 place = ends[starts_[i]]++;
      sorted_low_[place] = low[i];
      sorted_high_[place] = high[i];
      if (residues != nullptr) sorted_residues_[place] = residues[i];
    }
  }

  bool eliminate() {
    size_t rows = 0;
    for (u32 group = 0, first = 0; group < groups_; first = ends_[group++]) {
      const size_t count = ends_[group] - first;
      if (rows + count > kMostRows) return false;
      for (size_t i = 0; i < count; i += hn::Lanes(kHalves)) {
        Half x, y, z, w;
        fingerprint_of(hn::LoadU(kHalves, sorted_low_ + first + i),
                       hn::LoadU(kHalves, sorted_high_ + first + i), all(code_), geometry_, x, y);
        coefficients_of(x, y, z, w);
        if (!system_.residues.empty())
          x = hn::Xor(x, hn::LoadU(kHalves, sorted_residues_ + first + i));
        hn::StoreU(z, kHalves, rows_[0] + rows + i);
        hn::StoreU(w, kHalves, rows_[1] + rows + i);
        hn::StoreU(x, kHalves, rows_[2] + rows + i);
        if constexpr (kPlanes > 3) hn::StoreU(y, kHalves, rows_[3] + rows + i);
      }
      rows += count;
      u32* const pivots = pivots_ + size_t{group} * kPlanes * kGroupSlots;
      rows = rows <= 32   ? reduce<32>(rows, pivots)
             : rows <= 48 ? reduce<48>(rows, pivots)
                          : reduce<64>(rows, pivots);
    }
    return rows == 0;
  }

  // Gives each slot of the group a row, if one has its bit, and clears that bit from all other
  // rows. Returns how many rows are left for the next group.
  template <size_t kRows>
  HWY_INLINE size_t reduce(size_t rows, u32* pivots) {
    const size_t step = hn::Lanes(kHalves);
    u64 open = rows == kMostRows ? kMaxU64 : (u64{1} << rows) - 1;
    std::array<u8, kGroupSlots> chosen;
    for (u32 slot = 0; slot < kGroupSlots; ++slot) {
      const Half bit = all(1U << slot);
      u64 holders = 0;
      for (size_t i = 0; i < kRows; i += step)
        holders |= bits_of(kHalves, hn::TestBit(hn::Load(kHalves, rows_[0] + i), bit)) << i;
      const u32 pivot = (holders & open) != 0 ? std::countr_zero(holders & open) : kNoRow;
      chosen[slot] = pivot;
      if (pivot == kNoRow) [[unlikely]]
        continue;
      open ^= u64{1} << pivot;
      std::array<u32, kPlanes> row;
      for (unsigned plane = 0; plane < kPlanes; ++plane) row[plane] = rows_[plane][pivot];
      for (size_t i = 0; i < kRows; i += step) {
        const auto others = hn::And(hn::TestBit(hn::Load(kHalves, rows_[0] + i), bit),
                                    hn::Ne(hn::Iota(kHalves, i), all(pivot)));
        for (unsigned plane = 0; plane < kPlanes; ++plane) {
          const Half old = hn::Load(kHalves, rows_[plane] + i);
          hn::Store(hn::IfThenElse(others, hn::Xor(old, all(row[plane])), old), kHalves,
                    rows_[plane] + i);
        }
      }
    }
    for (unsigned plane = 0; plane < kPlanes; ++plane) {
      for (u32 slot = 0; slot < kGroupSlots; ++slot)
        pivots[plane * kGroupSlots + slot] = rows_[plane][chosen[slot]];
    }
    size_t left = 0;
    for (size_t i = 0; i < kRows; i += step) {
      const u64 some = open >> i & ((u64{1} << step) - 1);
      const auto stays = hn::LoadMaskBits(kHalves, reinterpret_cast<const u8*>(&some));
      const auto keep = [&](Half values, unsigned plane) HWY_ATTR {
        hn::StoreU(hn::Compress(values, stays), kHalves, rows_[plane] + left);
      };
      const Half high = hn::Load(kHalves, rows_[1] + i);
      keep(hn::Or(hn::ShiftRight<16>(hn::Load(kHalves, rows_[0] + i)), hn::ShiftLeft<16>(high)), 0);
      keep(hn::ShiftRight<16>(high), 1);
      for (unsigned plane = 2; plane < kPlanes; ++plane)
        keep(hn::Load(kHalves, rows_[plane] + i), plane);
      left += std::popcount(some);
    }
    return left;
  }

  // From the last group to the first. A slot without a row is zero, and a row has no other of its
  // own group's unknowns but those, so the sixteen are found at once. The last column is solved
  // in all groups, or its words would depend on the order of the rows.
  void substitute(u16* words) const {
    const RibbonPage page(groups_, geometry_.width);
    std::array<u64, 64> known{};
    for (u32 group = groups_; group-- != 0;) {
      const u32* const pivots = pivots_ + size_t{group} * kPlanes * kGroupSlots;
      for (u32 column = 0, end = page.columns + (page.wide != 0 ? 1 : 0); column < end; ++column) {
        const u64 later = known[column] << kGroupSlots;
        u64 word = 0;
        for (size_t i = 0; i < kGroupSlots; i += hn::Lanes(kHalves)) {
          const auto term = [&](unsigned plane, u32 factor) HWY_ATTR {
            return hn::And(hn::LoadU(kHalves, pivots + plane * kGroupSlots + i), all(factor));
          };
          const Half sum = hn::Xor(hn::Xor(term(0, later), term(1, later >> 32)),
                                   term(2 + column / 32, 1U << column % 32));
          word |= bits_of(kHalves, is_odd(kHalves, sum)) << i;
        }
        known[column] = later | word;
        if (column < page.columns || group < page.wide) words[page.offset(group, column)] = word;
      }
    }
  }

  static constexpr u32 kNoRow = kMostRows + 2 * kGroupSlots - 1;  // It stays zero.

  RibbonSystem& system_;
  u32 code_;
  Geometry geometry_;
  u32 groups_;
  u32* starts_;
  u32* ends_;
  u32* sorted_low_;
  u32* sorted_high_;
  u32* sorted_residues_;
  u32* pivots_;
  alignas(kLineBytes) u32 rows_[kPlanes][kNoRow + 1] = {};
};

inline bool ribbon_solve(RibbonSystem& system, u32 code, Geometry geometry, u16* words) {
  if (geometry.width <= 32) return RibbonSolver<3>(system, code, geometry).solve(words);
  return RibbonSolver<4>(system, code, geometry).solve(words);
}

}  // namespace bitsieve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
