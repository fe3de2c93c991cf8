// The one ordered space of 128-bit values that holds integers, addresses and UUIDs.
#pragma once

#include <bitsieve/types.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

// An integer n is the value 2^64 + n: its low half is n in two's complement, and its high half is
// 1 unless n is negative. An address is its IPv6 form, with IPv4 at ::ffff:0:0/96.
inline constexpr u128 kIntegerZero = u128{1} << 64;
inline constexpr Interval kIntegers = {kIntegerZero - (u128{1} << 63), kIntegerZero + kMaxU64};
inline constexpr Interval kIpv4 = {u128{0xffff} << 32, (u128{1} << 48) - 1};

// Whether its keys are values, and not byte strings.
constexpr bool has_values(KeyRule rule) {
  return rule == KeyRule::integer || rule == KeyRule::ip || rule == KeyRule::uuid;
}

constexpr bool has_names(KeyRule rule) {
  return rule == KeyRule::domain || rule == KeyRule::host;
}

// Whether an integer's decimal text is a key as it stands.
constexpr bool keeps_numerals(KeyRule rule) {
  return rule == KeyRule::text || rule == KeyRule::bytes || rule == KeyRule::fold;
}

// A name of 253 bytes has fewer labels than this.
inline constexpr unsigned kMostLabels = 128;

// The most keys that one lookup asks a filter about. A file's own rates are for one of them, and
// those that users give and get are for all.
constexpr double probes_per_lookup(KeyRule rule) {
  return rule == KeyRule::domain ? kMostLabels : 1;
}

constexpr bool contains(const Interval& interval, u128 value) {
  return value >= interval.first && value <= interval.last;
}

constexpr bool contains(const Interval& outer, const Interval& inner) {
  return inner.first >= outer.first && inner.last <= outer.last;
}

// The narrowest interval that holds both.
inline Interval hull(const std::optional<Interval>& a, const Interval& b) {
  return a ? Interval{std::min(a->first, b.first), std::max(a->last, b.last)} : b;
}

inline std::array<char, 16> big_endian(u128 value) {
  std::array<char, 16> bytes{};
  store(bytes.data(), __builtin_bswap64(high_half(value)));
  store(bytes.data() + 8, __builtin_bswap64(static_cast<u64>(value)));
  return bytes;
}

inline u128 from_big_endian(std::string_view bytes) {
  u128 value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<u8>(byte);
  return value;
}

// Of integers in two's complement.
inline bool any_negative(std::span<const u64> integers) {
  u64 signs = 0;
  for (const u64 bits : integers) signs |= bits;
  return signs >> 63 != 0;
}

// Keys go through the library in batches of at most this many, which keeps them in the cache.
inline constexpr size_t kBatchKeys = 2048;

// Keys as the key rule leaves them: byte strings, or else values.
struct KeyView {
  size_t size = 0;
  const std::string_view* bytes = nullptr;
  const u64* low = nullptr;
  const u64* high = nullptr;  // Null stands for all 1, so unsigned integers need no copy.

  u128 value(size_t i) const { return join_halves(high != nullptr ? high[i] : 1, low[i]); }
};

}  // namespace bitsieve
