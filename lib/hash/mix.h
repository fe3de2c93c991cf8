#pragma once

#include "base/numbers.h"

namespace bitsieve {

using detail::kMixFirst;
using detail::kMixSecond;
using detail::mix;

// What an integer's 64 bits are XORed with before they are mixed. The sign picks the salt, so -1
// and 2^64 - 1 are different keys.
constexpr u64 integer_salt(u64 seed, bool negative) {
  return mix(mix(seed ^ kMixFirst) + (negative ? 1 : 0));
}

}  // namespace bitsieve
