// The sequences of bits that the hash ids of the `classic` kind probe. Each is made from one
// key's hash, and next(m) gives its bits in turn.
#pragma once

#include <array>
#include <bit>
#include <variant>

#include "hash/mix.h"

namespace bitsieve {

// The hashes of some keys: a column for each word.
using HashWords = std::array<const u64*, 3>;

// Double hashing in 64 bits, so it reaches all of m. The multiply after it keeps two keys with
// nearly the same step from sharing all their bits, which would put a floor under a small filter.
class Xxh3Probe {
 public:
  Xxh3Probe() = default;
  Xxh3Probe(const HashWords& words, size_t i) : at_(words[0][i]), step_(std::rotl(at_, 32) | 1) {}

  u64 next(u64 m) {
    const u64 bit = scale((at_ ^ (at_ >> 32)) * kMixSecond, m);
    at_ += step_;
    return bit;
  }

 private:
  u64 at_;
  u64 step_;
};

class BkdrSdbmRsProbe {
 public:
  BkdrSdbmRsProbe() = default;
  BkdrSdbmRsProbe(const HashWords& words, size_t i)
      : hashes_{words[0][i], words[1][i], words[2][i]} {}

  u64 next(u64 m) {
    const u64 bit = hashes_[0] % m;
    hashes_ = {hashes_[1], hashes_[2], 0};
    return bit;
  }

 private:
  std::array<u64, 3> hashes_;
};

class LevelDbProbe {
 public:
  LevelDbProbe() = default;
  explicit LevelDbProbe(u32 hash) : at_(hash), step_(std::rotr(hash, 17)) {}
  LevelDbProbe(const HashWords& words, size_t i) : LevelDbProbe(static_cast<u32>(words[0][i])) {}

  u64 next(u64 m) {
    const u32 bit = m >> 32 != 0 ? at_ : at_ % static_cast<u32>(m);
    at_ += step_;
    return bit;
  }

 private:
  u32 at_;
  u32 step_;
};

class Guava32Probe {
 public:
  Guava32Probe() = default;
  Guava32Probe(const HashWords& words, size_t i)
      : at_(static_cast<u32>(words[0][i])), step_(words[0][i] >> 32) {}

  u64 next(u64 m) {
    at_ += step_;
    return (at_ >> 31 != 0 ? ~at_ : at_) % m;
  }

 private:
  u32 at_;
  u32 step_;
};

class Guava64Probe {
 public:
  Guava64Probe() = default;
  Guava64Probe(const HashWords& words, size_t i) : at_(words[0][i]), step_(words[1][i]) {}

  u64 next(u64 m) {
    const u64 bit = (at_ & kMaxU64 >> 1) % m;
    at_ += step_;
    return bit;
  }

 private:
  u64 at_;
  u64 step_;
};

class DcsoProbe {
 public:
  DcsoProbe() = default;
  DcsoProbe(const HashWords& words, size_t i) : at_(reduce(words[0][i])) {}

  u64 next(u64 m) {
    at_ = reduce(at_ * -u64{1469});
    return at_ % m;
  }

 private:
  static constexpr u64 kPrime = -u64{59};
  static u64 reduce(u64 x) { return x >= kPrime ? x - kPrime : x; }

  u64 at_;
};

// Not independent probes: one bit in each 32-bit word of one 256-bit block.
class ParquetProbe {
 public:
  static constexpr u64 kBlockBits = 256;
  static constexpr unsigned kProbes = 8;

  ParquetProbe() = default;
  ParquetProbe(const HashWords& words, size_t i) : hash_(words[0][i]), word_(0) {}

  u64 next(u64 m) {
    static constexpr std::array<u32, kProbes> kSalts = {0x47b6137b, 0x44974d91, 0x8824ad5b,
                                                        0xa2b7289d, 0x705495c7, 0x2df1424b,
                                                        0x9efc4947, 0x5c6bfb31};
    const u64 block = (hash_ >> 32) * (m / kBlockBits) >> 32;
    const u32 bit = static_cast<u32>(hash_) * kSalts[word_] >> 27;
    return block * kBlockBits + 32 * word_++ + bit;
  }

 private:
  u64 hash_;
  u64 word_;
};

using AnyProbe = std::variant<Xxh3Probe, BkdrSdbmRsProbe, LevelDbProbe, Guava32Probe, Guava64Probe,
                              DcsoProbe, ParquetProbe>;

}  // namespace bitsieve
