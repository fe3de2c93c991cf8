// Operations on whole pages, written once for each width of cell.
#pragma once

#include <bitsieve/merge.h>

#include "cells/layout.h"

namespace bitsieve {

// Bits combine as sets. Wider cells add, take the minimum or subtract, and a full cell stays full.
// Returns false if a subtraction would go below zero.
bool combine_cells(unsigned cell_bits, MergeOp op, u8* into, const u8* other, size_t size);

// Adds one to each of `count` cells of one or two bits from `first` on. `shared`: atomically.
Layout::Change add_run(unsigned bits, Pages pages, u64 first, u64 count, bool shared = false);

// Turns a page into one bit for each cell, set if bit v of `wanted` is
// set for the cell's value v. For cells of 4 bits, `wanted` must have all values but 0.
void cells_to_bits(unsigned cell_bits, const u8* page, unsigned wanted, u8* bits);

}  // namespace bitsieve
