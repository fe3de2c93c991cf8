// The product's own hashes, as format.md defines them.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <string_view>

#include "base/numbers.h"
#include "hash/mix.h"

static_assert(XXH_VERSION_NUMBER >= 800, "XXH3 gave other hashes before xxHash 0.8.0");

namespace bitsieve {

inline u64 hash_bytes(std::string_view bytes, u64 seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace bitsieve
