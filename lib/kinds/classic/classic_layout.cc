#include "cells/cell_layout.h"
#include "kinds/classic/classic.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

template <class Probe>
class ClassicLayout final : public CellLayout<1> {
 public:
  explicit ClassicLayout(const SegmentEntry& entry)
      : CellLayout(entry.cells, entry.k), m_(entry.cells), salt_(mix(entry.salt)) {}

  std::span<const u64> locate(const HashedKeys& given, u64* room) const override {
    std::array<u64, kBatchKeys> hashes;
    const HashedKeys keys = salted(given, hashes.data());
    const unsigned k = spots_per_key();
    const u64 m = m_;
    for (size_t i = 0; i < keys.size; ++i) {
      Probe probe(keys.words, i);
      for (unsigned j = 0; j < k; ++j) room[i * k + j] = probe.next(m);
    }
    return {room, keys.size * k};
  }

  bool test_keys(const u8* pages, const HashedKeys& keys, bool* hits) const override {
    for (size_t at = 0; at < keys.size; at += kTile) {
      std::array<u64, kTile> hashes;
      test_tile(pages, salted(keys.slice(at, std::min(kTile, keys.size - at)), hashes.data()),
                hits + at);
    }
    return true;
  }

 private:
  static constexpr size_t kTile = 256;
  static constexpr size_t kStretch = 32;
  // After so many probes, nearly every key that is left is present.
  static constexpr unsigned kSiftingRounds = 4;

  HashedKeys salted(const HashedKeys& keys, u64* room) const {
    if (salt_ == 0) return keys;
    kernels().mix_integers(keys.first(), salt_, room);
    return {keys.size, {room}};
  }

  // Each round tests one bit of each key that is left, having asked for it in the round before.
  void test_tile(const u8* pages, const HashedKeys& keys, bool* hits) const {
    struct Pending {
      Probe probe;
      u64 bit;
      size_t key;
    };
    std::array<Pending, kTile> pending;
    std::array<bool, kTile> passed;
    const u64 m = m_;
    const auto advance = [pages, m](Pending& one) {
      one.bit = one.probe.next(m);
      prefetch(pages + one.bit / 8);
    };
    size_t left = keys.size;
    for (size_t i = 0; i < left; ++i) {
      pending[i] = {Probe(keys.words, i), 0, i};
      advance(pending[i]);
      hits[i] = false;
    }
    unsigned round = 1;
    for (; round < std::min(spots_per_key(), kSiftingRounds + 1); ++round) {
      size_t kept = 0;
      // In short stretches, so that new fetches start before the last ones have all come in.
      for (size_t from = 0; from < left; from += kStretch) {
        const size_t to = std::min(left, from + kStretch);
        for (size_t i = from; i < to; ++i) passed[i] = get(pages, pending[i].bit) != 0;
        size_t fresh = kept;
        for (size_t i = from; i < to; ++i) {
          pending[kept] = pending[i];
          kept += passed[i] ? 1 : 0;
        }
        for (; fresh < kept; ++fresh) advance(pending[fresh]);
      }
      left = kept;
    }
    std::fill_n(passed.begin(), left, true);
    for (; round < spots_per_key(); ++round) {
      for (size_t i = 0; i < left; ++i) {
        passed[i] &= get(pages, pending[i].bit) != 0;
        advance(pending[i]);
      }
    }
    for (size_t i = 0; i < left; ++i)
      hits[pending[i].key] = passed[i] & (get(pages, pending[i].bit) != 0);
  }

  u64 m_;
  u64 salt_;
};

}  // namespace

std::unique_ptr<Layout> classic_layout(const HashId& hash, const SegmentEntry& entry) {
  return std::visit(
      [&]<class Probe>(const Probe&) -> std::unique_ptr<Layout> {
        return std::make_unique<ClassicLayout<Probe>>(entry);
      },
      hash.probe);
}

}  // namespace bitsieve
