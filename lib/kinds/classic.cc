#include "kinds/classic.h"

#include <bitsieve/shape.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/message.h"
#include "kinds/block_model.h"
#include "kinds/cell_layout.h"
#include "kinds/classic_probe.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

using std::numbers::ln2;

// From here on, one deviation of a filter's rate is a few percent.
constexpr u64 kFewestForTextbook = 1000;

template <class Probe>
class ClassicLayout final : public CellLayout<1> {
 public:
  explicit ClassicLayout(const SegmentEntry& entry)
      : CellLayout(entry.cells, entry.k), m_(entry.cells), salt_(mix(entry.salt)) {}

  std::span<const u64> locate(const Digests& given, u64* room) const override {
    std::array<u64, kBatchKeys> hashes;
    const Digests keys = salted(given, hashes.data());
    const unsigned k = spots_per_key();
    const u64 m = m_;
    for (size_t i = 0; i < keys.size; ++i) {
      Probe probe(keys, i);
      for (unsigned j = 0; j < k; ++j) room[i * k + j] = probe.next(m);
    }
    return {room, keys.size * k};
  }

  bool test_keys(const u8* pages, const Digests& keys, bool* hits) const override {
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

  Digests salted(const Digests& keys, u64* room) const {
    if (salt_ == 0) return keys;
    kernels().mix_integers(keys.first(), salt_, room);
    return {keys.size, {room}};
  }

  // Each round tests one bit of each key that is left, having asked for it in the round before.
  void test_tile(const u8* pages, const Digests& keys, bool* hits) const {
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
      pending[i] = {Probe(keys, i), 0, i};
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

struct Scheme {
  std::unique_ptr<Layout> (*layout)(const SegmentEntry&);
  u64 bit_unit = 1;  // m is a multiple of this.
  u64 most_bits = kMaxPages * kPageBits;
  unsigned most_probes = kMaxClassicProbes;
  unsigned fixed_probes = 0;
  double hash_values = 0x1p64;
  // Probes in an arithmetic sequence modulo m sometimes fall on only a few different bits.
  bool arithmetic = false;
  // How far its measured rate can lie above the theory's, depending on m.
  double weakness = 1;
};

template <class Probe>
std::unique_ptr<Layout> make_layout(const SegmentEntry& entry) {
  return std::make_unique<ClassicLayout<Probe>>(entry);
}

Scheme scheme_of(Hash hash) {
  constexpr u64 k2To31 = u64{1} << 31;
  switch (hash) {
    case Hash::bkdr_sdbm_rs:
      return {.layout = make_layout<BkdrSdbmRsProbe>, .fixed_probes = 3};
    case Hash::leveldb:
      return {make_layout<LevelDbProbe>, 8, 2 * k2To31, 30, 0, 0x1p32, true, 3};
    case Hash::guava32:
      return {.layout = make_layout<Guava32Probe>,
              .bit_unit = 64,
              .most_bits = k2To31,
              .arithmetic = true};
    case Hash::guava64:
      return {.layout = make_layout<Guava64Probe>,
              .bit_unit = 64,
              .most_bits = (k2To31 - 1) * 64,
              .arithmetic = true};
    case Hash::dcso:
      return {.layout = make_layout<DcsoProbe>};
    case Hash::parquet:
      return {.layout = make_layout<ParquetProbe>,
              .bit_unit = ParquetProbe::kBlockBits,
              .most_bits = (k2To31 - 32) * 8,
              .fixed_probes = ParquetProbe::kProbes};
    default:
      return {.layout = make_layout<Xxh3Probe>};
  }
}

double classic_rate(const Design& design, const SegmentEntry& entry, double keys) {
  if (design.hash == Hash::parquet) {
    return block_rate({1, ParquetProbe::kProbes, 32}, entry.cells / ParquetProbe::kBlockBits, keys);
  }
  const Scheme scheme = scheme_of(design.hash);
  const auto m = static_cast<double>(entry.cells);
  const double fill = -std::expm1(-keys * entry.k / m);
  const double floor = keys / scheme.hash_values + (scheme.arithmetic ? 4 * fill / m : 0);
  return std::min(1.0, std::pow(fill, entry.k) + floor);
}

// The rate of a small filter depends on how many of its probes happen to coincide. This is the
// rate when the number of set bits is four deviations above its mean.
double unlucky_rate(const Design& design, const SegmentEntry& entry, double keys) {
  const auto m = static_cast<double>(entry.cells);
  const double probes = keys * entry.k;
  const double clear = std::pow(1 - 1 / m, probes);
  const double variance = m * clear * std::max(0.0, 1 - (1 + probes / m) * clear);
  const double set = std::min(probes, m * (1 - clear) + 4 * std::sqrt(variance));
  return classic_rate(design, entry, estimate_keys(entry, static_cast<u64>(std::ceil(set))));
}

unsigned choose_probes(const Design& design, const Sizing& sizing, double bits_per_key) {
  const Scheme scheme = scheme_of(design.hash);
  if (sizing.probes) {
    const bool fixed = scheme.fixed_probes != 0;
    if (fixed ? *sizing.probes == scheme.fixed_probes
              : *sizing.probes >= 1 && *sizing.probes <= scheme.most_probes) {
      return *sizing.probes;
    }
    fail(ErrorCode::invalid_argument, "--hash ", to_string(design.hash), " takes ",
         fixed ? concat(scheme.fixed_probes) : concat("1 to ", scheme.most_probes), " probes");
  }
  if (scheme.fixed_probes != 0) return scheme.fixed_probes;
  if (design.hash == Hash::leveldb && sizing.bits_per_key) return leveldb_probes(bits_per_key);
  const double ideal = bits_per_key * ln2;
  const double whole = design.hash == Hash::dcso ? std::ceil(ideal) : std::round(ideal);
  return static_cast<unsigned>(std::clamp<double>(whole, 1, scheme.most_probes));
}

SegmentEntry size_classic(const Design& design, const Sizing& sizing) {
  const Scheme scheme = scheme_of(design.hash);
  std::optional<double> stated_bits = sizing.bits_per_key;
  if (design.hash == Hash::bkdr_sdbm_rs && !sizing.fpr && !stated_bits) stated_bits = 5;
  const double fpr = sizing.fpr.value_or(kDefaultFpr);
  const double bits_per_key = stated_bits.value_or(-std::log(fpr) / (ln2 * ln2));
  const auto keys = static_cast<double>(sizing.keys);
  const auto refuse = [&](const std::string& what) {
    fail(ErrorCode::invalid_argument, "--hash ", to_string(design.hash), " cannot reach ", what,
         " for ", sizing.keys, " keys",
         design.hash == Hash::xxh3 ? "" : "; use --hash xxh3, or ask for less");
  };
  if (sizing.keys > kMaxWordValue || keys * bits_per_key > static_cast<double>(scheme.most_bits)) {
    refuse(concat(keys * bits_per_key, " bits"));
  }
  SegmentEntry entry{.capacity = sizing.keys, .k = choose_probes(design, sizing, bits_per_key)};
  const auto with_bits = [&](u64 bits) {
    entry.cells = round_up(std::max<u64>(bits, 1), scheme.bit_unit);
    if (design.hash == Hash::leveldb) entry.cells = leveldb_bits(static_cast<double>(bits));
    // Its step is its hash rotated, which modulo a factor of 2^32 - 1 only multiplies the hash.
    while (design.hash == Hash::leveldb && !stated_bits && std::gcd(entry.cells, 0xffffffff) > 17)
      entry.cells += 8;
    // This hash cycles in its low bits, so m must not be a multiple of a large power of two.
    if (design.hash == Hash::dcso && entry.cells % 16 == 0) ++entry.cells;
    // Its readers insist on the k that goes with m.
    if (design.hash == Hash::dcso)
      entry.k = choose_probes(design, sizing, static_cast<double>(entry.cells) / keys);
    const bool scatters = !stated_bits && sizing.keys < kFewestForTextbook;
    return std::max(classic_rate(design, entry, keys),
                    scatters ? unlucky_rate(design, entry, keys) : 0);
  };
  const auto textbook = static_cast<u64>(
      design.hash == Hash::dcso ? std::floor(keys * bits_per_key) : std::ceil(keys * bits_per_key));
  entry.fpr = with_bits(textbook);
  if (!stated_bits) {
    // The textbook's own rounding of k costs a fraction of a percent. Anything more is paid in
    // bits.
    const double aim = fpr / scheme.weakness;
    if (entry.fpr > 1.01 * aim) {
      if (with_bits(scheme.most_bits) > aim || keys / scheme.hash_values > 0.9 * aim) {
        refuse(concat("a rate of ", fpr));
      }
      with_bits(1 +
                last_where(textbook, scheme.most_bits, [&](u64 m) { return with_bits(m) > aim; }));
    }
    entry.fpr = fpr;
  }
  // Parquet's readers want a power of two bytes.
  if (design.hash == Hash::parquet) {
    if (std::bit_ceil(entry.cells) > scheme.most_bits) refuse(concat(entry.cells, " bits"));
    const double rate = with_bits(std::bit_ceil(entry.cells));
    if (stated_bits) entry.fpr = rate;
  }
  entry.limit = sizing.keys;
  return entry;
}

}  // namespace

constexpr KindTraits kClassicKind = {
    .kind = Kind::classic,
    .accepts =
        [](const Design& design, const SegmentEntry& entry) {
          const Scheme scheme = scheme_of(design.hash);
          return entry.cells % scheme.bit_unit == 0 && entry.k >= 1 &&
                 entry.k <= scheme.most_probes &&
                 (scheme.fixed_probes == 0 || entry.k == scheme.fixed_probes) &&
                 (design.hash != Hash::parquet || entry.cells <= scheme.most_bits);
        },
    .layout = [](const Design& design,
                 const SegmentEntry& entry) { return scheme_of(design.hash).layout(entry); },
    .size = size_classic,
    .rate = classic_rate,
};

bool defies_theory(const Design& design, const SegmentEntry& entry) {
  // The low bits of DCSO's probes follow from those of the probe before. That shows where they are
  // much of the bit's number.
  const u64 odd_part = entry.cells >> std::countr_zero(entry.cells);
  return design.hash == Hash::leveldb ||
         (design.hash == Hash::dcso && entry.cells % 4 == 0 && odd_part < 1 << 16);
}

unsigned leveldb_probes(double bits_per_key) {
  return static_cast<unsigned>(std::clamp(bits_per_key * 0.69, 1.0, 30.0));
}

u64 leveldb_bits(double wanted_bits) {
  return round_up(static_cast<u64>(std::max(wanted_bits, 64.0)), 8);
}

}  // namespace bitsieve
