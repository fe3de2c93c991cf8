// The portable format of Roaring bitmaps. Values come in containers of 2^16, each stored as an
// array, a bitset or a list of runs.
#pragma once

#include "interop/foreign_file.h"

namespace bitsieve {

inline constexpr u64 kContainerValues = 1 << 16;
inline constexpr u64 kBitsetBytes = kContainerValues / 8;
inline constexpr u64 kLargestArray = 4096;
// With the cookie for runs, fewer containers than this have no table of offsets.
inline constexpr u64 kFewestWithOffsets = 4;

// The form that an export picks by itself. An import lists the containers that differ from it in
// the attachment, as 64-bit numbers in order, so that the export gives the same bytes back.
constexpr bool runs_are_smaller(u64 values, u64 runs) {
  return 2 + 4 * runs < (values <= kLargestArray ? 2 * values : kBitsetBytes);
}

void write_roaring(const Store& store, bool wide, const Sink& out);

}  // namespace bitsieve
