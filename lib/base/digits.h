#pragma once

#include <bit>

#include "base/numbers.h"

namespace bitsieve {

inline constexpr u64 kEightDigits = 100'000'000;

// A number below kEightDigits as eight characters, the first in the lowest byte.
constexpr u64 eight_digits(u32 n) {
  u64 digits = n / 10000 | u64{n % 10000} << 32;
  const u64 hundreds = (digits * 10486 >> 20) & 0x0000007f0000007f;
  digits = hundreds | (digits - hundreds * 100) << 16;
  const u64 tens = (digits * 103 >> 10) & 0x000f000f000f000f;
  return tens | (digits - tens * 10) << 8 | 0x3030303030303030;
}

// At most 7 of them.
constexpr unsigned leading_zeros(u64 digits) {
  return std::countr_zero((digits & 0x0f0f0f0f0f0f0f0f) | u64{1} << 56) / 8;
}

}  // namespace bitsieve
