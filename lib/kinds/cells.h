// Operations on whole pages, written once for each width of cell.
#pragma once

#include <bitsieve/merge.h>

#include "kinds/layout.h"

namespace bitsieve {

struct Census {
  u64 sum = 0;
  u64 occupied = 0;  // Cells that are not zero.
  u64 full = 0;      // Cells of more than one bit that are at their top value.

  Census& operator+=(const Census& other) {
    sum += other.sum;
    occupied += other.occupied;
    full += other.full;
    return *this;
  }
};

// For `ranges`, whose cells are no numbers, the sum is that of the page's bits.
Census take_census(Kind kind, const u8* page);

// Bits combine as sets. Wider cells add, take the minimum or subtract, and a full cell stays full.
// Returns false if a subtraction would go below zero.
bool combine_cells(Kind kind, MergeOp op, u8* into, const u8* other, size_t size);

// Adds one to each of `count` cells of one or two bits from `first` on. `shared`: atomically.
Layout::Change add_run(Kind kind, Pages pages, u64 first, u64 count, bool shared = false);

// Turns a page of any kind but `ranges` into one bit for each cell, set if bit v of `wanted` is
// set for the cell's value v. For cells of 4 bits, `wanted` must be kAnyCount.
inline constexpr unsigned kAnyCount = 0xfffe;
void cells_to_bits(Kind kind, const u8* page, unsigned wanted, u8* bits);

}  // namespace bitsieve
