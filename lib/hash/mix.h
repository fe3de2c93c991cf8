#pragma once

#include "base/numbers.h"

namespace bitsieve {

inline constexpr u64 kMixFirst = 0x9e3779b97f4a7c15;
inline constexpr u64 kMixSecond = 0xd6e8feb86659fd93;

// A bijection, so distinct integers never share a hash. Shifts of 32 let a vector unit without a
// 64-bit multiply reuse the halves.
constexpr u64 mix(u64 x) {
  x = (x ^ (x >> 32)) * kMixFirst;
  return (x ^ (x >> 32)) * kMixSecond;
}

// What an integer's 64 bits are XORed with before they are mixed. The sign picks the salt, so -1
// and 2^64 - 1 are different keys.
constexpr u64 integer_salt(u64 seed, bool negative) {
  return mix(mix(seed ^ kMixFirst) + (negative ? 1 : 0));
}

}  // namespace bitsieve
