// Other systems' hashes, bit for bit.
#pragma once

#include <array>
#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

u32 leveldb_hash(std::string_view key);
// MurmurHash3, x64, 128 bits, seed 0: the low half, then the high.
std::array<u64, 2> murmur3_hash(std::string_view key);
// FNV-1 in 64 bits.
u64 fnv1_hash(std::string_view key);
std::array<u64, 3> bkdr_sdbm_rs_hash(std::string_view key);

}  // namespace bitsieve
