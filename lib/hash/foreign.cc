#include "hash/foreign.h"

#include <algorithm>
#include <bit>

namespace bitsieve {
namespace {

u64 murmur3_avalanche(u64 x) {
  x = (x ^ (x >> 33)) * 0xff51afd7ed558ccd;
  x = (x ^ (x >> 33)) * 0xc4ceb9fe1a85ec53;
  return x ^ (x >> 33);
}

}  // namespace

u32 leveldb_hash(std::string_view key) {
  constexpr u32 kFactor = 0xc6a4a793;
  u32 hash = 0xbc9f1d34 ^ (static_cast<u32>(key.size()) * kFactor);
  for (; key.size() >= 4; key.remove_prefix(4)) {
    hash = (hash + load<u32>(key.data())) * kFactor;
    hash ^= hash >> 16;
  }
  if (key.empty()) return hash;
  hash = (hash + static_cast<u32>(load_short(key.data(), key.size()))) * kFactor;
  return hash ^ (hash >> 24);
}

std::array<u64, 2> murmur3_hash(std::string_view key) {
  constexpr u64 kA = 0x87c37b91114253d5;
  constexpr u64 kB = 0x4cf5ad432745937f;
  const auto stir_low = [](u64 word) { return std::rotl(word * kA, 31) * kB; };
  const auto stir_high = [](u64 word) { return std::rotl(word * kB, 33) * kA; };
  const u64 length = key.size();
  u64 low = 0;
  u64 high = 0;
  for (; key.size() >= 16; key.remove_prefix(16)) {
    low = (std::rotl(low ^ stir_low(load<u64>(key.data())), 27) + high) * 5 + 0x52dce729;
    high = (std::rotl(high ^ stir_high(load<u64>(key.data() + 8)), 31) + low) * 5 + 0x38495ab5;
  }
  const size_t split = std::min<size_t>(key.size(), 8);
  low ^= stir_low(load_short(key.data(), split)) ^ length;
  high ^= stir_high(load_short(key.data() + split, key.size() - split)) ^ length;
  low += high;
  high = murmur3_avalanche(high + low);
  low = murmur3_avalanche(low) + high;
  return {low, high + low};
}

u64 fnv1_hash(std::string_view key) {
  u64 hash = 0xcbf29ce484222325;
  for (const char byte : key) hash = (hash * 0x100000001b3) ^ static_cast<u8>(byte);
  return hash;
}

std::array<u64, 3> bkdr_sdbm_rs_hash(std::string_view key) {
  u64 bkdr = 0;
  u64 sdbm = 0;
  u64 rs = 0;
  u64 rs_factor = 63689;
  for (const char byte : key) {
    const u64 value = static_cast<u8>(byte);
    bkdr = bkdr * 131 + value;
    sdbm = sdbm * 65599 + value;
    rs = rs * rs_factor + value;
    rs_factor *= 378551;
  }
  return {bkdr, sdbm, rs};
}

}  // namespace bitsieve
