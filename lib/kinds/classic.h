// The `classic` kind: k probes anywhere in m bits, by one of several hash ids.
#pragma once

#include "kinds/kind.h"

namespace bitsieve {

extern const KindTraits kClassicKind;

inline constexpr unsigned kMaxClassicProbes = 255;

// Whether this hash, at this m, can pass far more absent keys than the filter's fill suggests.
bool defies_theory(const Design& design, const SegmentEntry& entry);

// What LevelDB picks for a number of bits a key.
unsigned leveldb_probes(double bits_per_key);
u64 leveldb_bits(double wanted_bits);

}  // namespace bitsieve
