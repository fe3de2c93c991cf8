#pragma once

#include <bitsieve/detail/probe.h>

#include <bit>
#include <boost/core/noncopyable.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace bitsieve {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using u128 = __uint128_t;
using std::size_t;

// A base for what others point into, and so is neither copied nor moved.
using Pinned = boost::noncopyable;

// Pages are used in place, as little-endian words, and whole files are mapped.
static_assert(std::endian::native == std::endian::little && sizeof(size_t) == 8);

inline constexpr u64 kKiB = 1024;
inline constexpr u64 kMiB = kKiB << 10;
inline constexpr u64 kGiB = kMiB << 10;
inline constexpr u64 kMaxU64 = ~u64{0};
inline constexpr u128 kMaxU128 = ~u128{0};

inline constexpr u64 kLineBytes = 64;
inline constexpr u64 kPageBytes = 4096;
inline constexpr u64 kPageBits = 8 * kPageBytes;
inline constexpr u64 kPageWords = kPageBytes / 8;
inline constexpr u64 kHugePageBytes = 2 * kMiB;

constexpr u64 ceil_div(u64 n, u64 d) {
  return n / d + (n % d != 0 ? 1 : 0);
}
constexpr u64 round_up(u64 n, u64 unit) {
  return ceil_div(n, unit) * unit;
}
constexpr u64 high_half(u128 n) {
  return static_cast<u64>(n >> 64);
}
constexpr u128 join_halves(u64 high, u64 low) {
  return (u128{high} << 64) | low;
}
using detail::scale;

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// GCC takes a function that does nothing but __builtin_prefetch for one without effect, and drops
// the calls to it.
[[gnu::always_inline]] inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// Calls `visit(i)` for each index, having called `fetch(i)` well before.
template <class Fetch, class Visit>
void with_prefetch(size_t count, size_t ahead, Fetch fetch, Visit visit) {
  for (size_t i = 0; i < count && i < ahead; ++i) fetch(i);
  size_t i = 0;
  for (; i + ahead < count; ++i) {
    fetch(i + ahead);
    visit(i);
  }
  for (; i < count; ++i) visit(i);
}

// Enough cache lines in flight to cover the latency of memory.
inline constexpr size_t kLinesAhead = 32;

constexpr double ratio(u64 part, u64 whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// Up to 8 bytes as a little-endian number, without reading beyond them.
inline u64 load_short(const char* bytes, size_t size) {
  if (size >= 4) return load<u32>(bytes) | u64{load<u32>(bytes + size - 4)} << (8 * (size - 4));
  if (size == 0) return 0;
  const auto at = [&](size_t i) { return u64{static_cast<u8>(bytes[i])} << (8 * i); };
  return at(0) | at(size / 2) | at(size - 1);
}

inline constexpr u64 kMaxPages = 0xffffffff;  // In one segment: 16 TiB.

// A segment's pages in memory, from page `first` on.
struct Pages {
  u8* data = nullptr;
  u64 first = 0;

  // By its offset from the start of page 0.
  u8* at(u64 byte) const { return data + (byte - first * kPageBytes); }
};

// Both ends are included, so that an interval can reach the largest value.
struct Interval {
  u128 first = 0;
  u128 last = 0;

  friend bool operator==(const Interval&, const Interval&) = default;
};

}  // namespace bitsieve
