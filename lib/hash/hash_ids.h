// The table of hash ids: all that the library knows of any one of them.
#pragma once

#include <bitsieve/types.h>

#include <span>

#include "hash/classic_probe.h"

namespace bitsieve {

struct HashId {
  Hash value;
  std::string_view name;

  // How keys become hashes.
  unsigned words = 1;
  void (*hash)(std::span<const std::string_view> keys, u64 seed,
               const std::array<u64*, 3>& out) = nullptr;
  bool has_integers = true;  // Its system says how an integer becomes bytes.
  bool has_utf16 = true;

  // How a `classic` filter uses them.
  AnyProbe probe = {};
  u64 bit_unit = 1;  // m is a multiple of this.
  u64 most_bits = kMaxPages * kPageBits;
  unsigned most_probes = 255;
  unsigned fixed_probes = 0;
  double usual_bits_per_key = 0;
  // A key's probes lie in one unit of bits, and the units number a power of two.
  bool blocked = false;
  // Its readers insist on the textbook's m, rounded down, and on the k for that m, rounded up.
  bool strict = false;
  // The least m from this one on that suits it. `stated`: the user has chosen the bits a key.
  u64 (*fit_bits)(u64 m, bool stated) = nullptr;
  unsigned (*probes_for_stated_bits)(double bits_per_key) = nullptr;

  // Its rate.
  double hash_values = 0x1p64;
  // Probes in an arithmetic sequence modulo m sometimes fall on only a few different bits.
  bool arithmetic = false;
  // How far its measured rate can lie above the theory's, depending on m.
  double weakness = 1;
  // Whether at this m it can pass far more absent keys than the filter's fill suggests.
  bool (*defies_theory)(u64 m) = nullptr;
};

// Of a hash that has a name. A custom id has the row of xxh3.
const HashId& hash_id(Hash hash);

// Whether it is another system's, and so reads bytes from a funnel and has no seed or salt.
constexpr bool is_foreign(Hash hash) {
  return hash != Hash::none && hash != Hash::xxh3 && hash < Hash::first_custom;
}

}  // namespace bitsieve
