// A page of a `static` filter is a system of linear equations over bits, one for each key: a ribbon
// filter (Dillinger and Walzer, 2021). This is the definition, which every kernel must match.
#pragma once

#include <algorithm>
#include <bit>

#include "hash/bloom_probe.h"

namespace bitsieve {

// The unknowns come in groups, and a group has one u16 for each column. An equation spans four.
inline constexpr u32 kGroupSlots = 16;
inline constexpr u32 kSpan = 4;
inline constexpr u32 kRibbonWords = kPageBytes / 2;

// A page's code stands where other kinds have its sum: its number of groups, and a seed below that.
inline constexpr unsigned kSeedBits = 6;
inline constexpr u32 kCodeMask = (1 << 17) - 1;
inline constexpr u32 kLeastCode = kSpan << kSeedBits;  // A page with a lower one holds no key.

// The table's entry for page 0, given that page.
inline const u64* ribbon_table(const u8* pages, const Geometry& geometry) {
  return reinterpret_cast<const u64*>(pages - round_up(u64{8} * geometry.pages, kPageBytes));
}

// A wide page keeps its first columns apart, so that most absent keys read only those.
inline constexpr u32 kHeadColumns = 8;
inline constexpr u32 kLeastSplitWidth = 32;

// How a page's words are shared out: a fuller page has fewer columns. The last group has room for
// the segment's whole width, so that no vector load leaves the page.
struct RibbonPage {
  constexpr RibbonPage(u32 group_count, u32 width)
      : groups(group_count),
        columns(std::min(width, (kRibbonWords - width) / (groups - 1))),
        wide(columns == width ? 0 : kRibbonWords - width - columns * (groups - 1)),
        head(width >= kLeastSplitWidth && columns >= kHeadColumns ? kHeadColumns : 0) {}

  constexpr u32 offset(u32 group, u32 column) const {
    if (column < head) return group * head + column;
    return (groups - 1) * head + group * (columns - head) + std::min(group, wide) + column;
  }
  // Those that all the groups of an equation have.
  constexpr u32 columns_from(u32 start) const { return columns + (start + kSpan <= wide ? 1 : 0); }

  u32 groups;
  u32 columns;
  u32 wide;  // So many groups at the start have one column more.
  u32 head;
};

inline constexpr u32 kRibbonFactors[] = {0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f,
                                         0x165667b1};

// In 32-bit steps, which every vector unit has.
struct Equation {
  constexpr Equation(u64 hash, u32 code, const Geometry& geometry) {
    const auto stir = [](u32 product) { return product ^ product >> 16; };
    const u32 tweak = (code + static_cast<u32>(geometry.salt)) * kRibbonFactors[0];
    const u32 x = stir((static_cast<u32>(hash) ^ tweak) * kRibbonFactors[1]);
    const u32 y = stir((static_cast<u32>(hash >> 32) + x) * kRibbonFactors[2]);
    // Without carries, some bit of the fingerprint would be a sum of coefficients. A small page
    // finds that sum, and then passes every key in that column.
    const auto carry = [](u32 product) { return product + (product >> 16); };
    const u32 z = carry((x + y) * kRibbonFactors[3]);
    const u32 w = carry((y + z) * kRibbonFactors[4]);
    // The first and the last start get two shares, since no neighbour helps to fill them.
    const u32 groups = code >> kSeedBits;
    start = std::clamp((y >> 12) * (groups - 1) >> 20, 1U, groups - 3) - 1;
    coefficients = u64{w} << 32 | z;
    fingerprint = u64{y} << 32 | x;
  }

  u32 start = 0;  // Its first group.
  u64 coefficients = 0;
  u64 fingerprint = 0;  // A bit for each column.
};

// A bit for each column in which the page's words do not give the key's fingerprint. A filter's are
// solved to leave none, and those of its side `numbers` to leave the number of the key's set.
inline u64 ribbon_residue(const u8* words, u32 code, Geometry geometry, u64 hash) {
  const RibbonPage page(code >> kSeedBits, geometry.width);
  const Equation equation(hash, code, geometry);
  u64 residue = 0;
  for (u32 column = 0; column < page.columns_from(equation.start); ++column) {
    u64 unknowns = 0;
    for (u32 i = 0; i < kSpan; ++i)
      unknowns |= u64{load<u16>(words + size_t{2} * page.offset(equation.start + i, column))}
                  << (kGroupSlots * i);
    residue |=
        ((std::popcount(unknowns & equation.coefficients) ^ equation.fingerprint >> column) & 1)
        << column;
  }
  return residue;
}

inline bool ribbon_has(const u8* pages, Geometry geometry, u64 hash) {
  const u64 number = scale(hash, geometry.pages);
  const u32 code = ribbon_table(pages, geometry)[number] & kCodeMask;
  return code >= kLeastCode &&
         ribbon_residue(pages + number * kPageBytes, code, geometry, hash) == 0;
}

}  // namespace bitsieve
