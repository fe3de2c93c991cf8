#include "hash/hash_ids.h"

#include <algorithm>
#include <numeric>

#include "base/names.h"
#include "hash/foreign.h"
#include "hash/hash.h"

namespace bitsieve {
namespace {

using Texts = std::span<const std::string_view>;
using Columns = std::array<u64*, 3>;

constexpr u64 k2To31 = u64{1} << 31;

// Flattened so that XXH3's branches for short keys sit inside the loop.
[[gnu::flatten]] void hash_own(Texts keys, u64 seed, const Columns& out) {
  u64* const first = out[0];
  // A seed known to be zero saves an addition for every word of the secret.
  if (seed == 0) {
    for (size_t i = 0; i < keys.size(); ++i) first[i] = hash_bytes(keys[i], 0);
  } else {
    for (size_t i = 0; i < keys.size(); ++i) first[i] = hash_bytes(keys[i], seed);
  }
}

// `kHash` gives a number, or an array of which the first `kWords` count.
template <auto kHash, unsigned kWords = 1>
[[gnu::flatten]] void hash_each(Texts keys, u64 /*seed*/, const Columns& out) {
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto hash = kHash(keys[i]);
    if constexpr (std::is_integral_v<decltype(hash)>) {
      out[0][i] = hash;
    } else {
      for (unsigned w = 0; w < kWords; ++w) out[w][i] = hash[w];
    }
  }
}

u64 xxh64_hash(std::string_view key) {
  return XXH64(key.data(), key.size(), 0);
}

constexpr auto kHashIds = std::to_array<HashId>({
    {.value = Hash::xxh3, .name = "xxh3", .hash = hash_own, .probe = Xxh3Probe()},
    {.value = Hash::bkdr_sdbm_rs,
     .name = "bkdr-sdbm-rs",
     .words = 3,
     .hash = hash_each<bkdr_sdbm_rs_hash, 3>,
     .probe = BkdrSdbmRsProbe(),
     .fixed_probes = 3,
     .usual_bits_per_key = 5},
    {.value = Hash::leveldb,
     .name = "leveldb",
     .hash = hash_each<leveldb_hash>,
     .has_integers = false,
     .probe = LevelDbProbe(),
     .bit_unit = 8,
     .most_bits = 2 * k2To31,
     .most_probes = 30,
     // Its step is its hash rotated, which modulo a factor of 2^32 - 1 only multiplies the hash.
     .fit_bits =
         [](u64 m, bool stated) {
           for (m = std::max<u64>(m, 64); !stated && std::gcd(m, 0xffffffff) > 17;) m += 8;
           return m;
         },
     .probes_for_stated_bits =
         [](double bits) { return static_cast<unsigned>(std::clamp(bits * 0.69, 1.0, 30.0)); },
     .hash_values = 0x1p32,
     .arithmetic = true,
     .weakness = 3,
     .defies_theory = [](u64) { return true; }},
    {.value = Hash::guava64,
     .name = "guava",
     .words = 2,
     .hash = hash_each<murmur3_hash, 2>,
     .probe = Guava64Probe(),
     .bit_unit = 64,
     .most_bits = (k2To31 - 1) * 64,
     .arithmetic = true},
    {.value = Hash::guava32,
     .name = "guava32",
     .hash = hash_each<murmur3_hash>,
     .probe = Guava32Probe(),
     .bit_unit = 64,
     .most_bits = k2To31,
     .arithmetic = true},
    // The low bits of its probes follow from those of the probe before. That shows where they are
    // much of the bit's number, so m must not be a multiple of a large power of two.
    {.value = Hash::dcso,
     .name = "dcso",
     .hash = hash_each<fnv1_hash>,
     .has_integers = false,
     .probe = DcsoProbe(),
     .strict = true,
     .fit_bits = [](u64 m, bool) { return m % 16 == 0 ? m + 1 : m; },
     .defies_theory = [](u64 m) { return m % 4 == 0 && m >> std::countr_zero(m) < 1 << 16; }},
    {.value = Hash::parquet,
     .name = "parquet",
     .hash = hash_each<xxh64_hash>,
     .has_utf16 = false,
     .probe = ParquetProbe(),
     .bit_unit = ParquetProbe::kBlockBits,
     .most_bits = (k2To31 - 32) * 8,
     .fixed_probes = ParquetProbe::kProbes,
     .blocked = true},
});

}  // namespace

const HashId& hash_id(Hash hash) {
  if (!is_foreign(hash)) return kHashIds.front();
  return kHashIds.at(std::ranges::find(kHashIds, hash, &HashId::value) - kHashIds.begin());
}

std::string to_string(Hash hash) {
  if (hash >= Hash::first_custom) return phrase("custom-{}", static_cast<unsigned>(hash));
  return hash == Hash::none ? "none" : name_in(kHashIds, hash);
}

std::vector<Hash> hashes() {
  return values_in(kHashIds);
}

Hash parse_hash(std::string_view name) {
  return value_in(kHashIds, name, "hash");
}

}  // namespace bitsieve
