#include "kinds/digest.h"

#include <algorithm>

#include "hash/foreign.h"
#include "hash/hash.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

void hash_values(const Design& design, const KeyView& keys, u64* out) {
  if (design.rule == KeyRule::ip) {
    for (size_t i = 0; i < keys.size; ++i) {
      const auto bytes = big_endian(keys.value(i));
      out[i] = hash_bytes({bytes.data(), bytes.size()}, design.seed);
    }
    return;
  }
  kernels().mix_integers({keys.low, keys.size}, integer_salt(design.seed, false), out);
  if (keys.high == nullptr) return;
  const u64 negative_salt = integer_salt(design.seed, true);
  for (size_t i = 0; i < keys.size; ++i) {
    if (keys.high[i] == 0) out[i] = mix(keys.low[i] ^ negative_salt);
  }
}

}  // namespace

unsigned digest_words(const Design& design) {
  if (design.hash == Hash::bkdr_sdbm_rs) return 3;
  return design.hash == Hash::guava64 || design.hash == Hash::none ? 2 : 1;
}

Interval extremes(const Digests& values) {
  if (values.words[1] == nullptr) {
    // Two plain reductions, which compile without a branch.
    u64 least = kMaxU64;
    u64 most = 0;
    for (const u64 value : values.first()) {
      least = std::min(least, value);
      most = std::max(most, value);
    }
    return {kIntegerZero + least, kIntegerZero + most};
  }
  Interval all{kMaxU128, 0};
  for (size_t i = 0; i < values.size; ++i) all = hull(all, {values.value(i), values.value(i)});
  return all;
}

void identify(const Design& design, const Digests& keys, u64* numbers) {
  kernels().mix_integers(keys.first(), 0, numbers);
  // The values of one bitmap differ in their low halves.
  for (unsigned w = 1; !is_exact(design.kind) && w < digest_words(design); ++w) {
    for (size_t i = 0; i < keys.size; ++i) numbers[i] = mix(numbers[i] ^ keys.words[w][i]);
  }
}

Digests DigestList::make_room(size_t size, unsigned words) {
  Digests digests{size};
  for (unsigned w = 0; w < words; ++w) {
    if (words_[w].size() <= size) words_[w].resize(size + 1);
    digests.words[w] = words_[w].data();
  }
  return digests;
}

// Flattened so that XXH3's branches for short keys sit inside the loop.
[[gnu::flatten]] Digests DigestList::digest(const Design& design, const KeyView& keys) {
  if (is_exact(design.kind)) return {keys.size, {keys.low, keys.high}};
  const Digests digests = make_room(keys.size, digest_words(design));
  u64* const first = words_[0].data();
  const auto each = [&keys, first](auto hash) {
    for (size_t i = 0, size = keys.size; i < size; ++i) first[i] = hash(keys.bytes[i]);
  };
  const auto each_wide = [&](auto hash) {
    for (size_t i = 0; i < keys.size; ++i) {
      const auto wide = hash(keys.bytes[i]);
      for (size_t w = 0; w < wide.size(); ++w) words_[w][i] = wide[w];
    }
  };
  if (keys.bytes == nullptr) {
    hash_values(design, keys, first);
    return digests;
  }
  switch (design.hash) {
    case Hash::bkdr_sdbm_rs:
      each_wide(bkdr_sdbm_rs_hash);
      break;
    case Hash::leveldb:
      each(leveldb_hash);
      break;
    case Hash::guava32:
      each([](std::string_view key) { return murmur3_hash(key)[0]; });
      break;
    case Hash::guava64:
      each_wide(murmur3_hash);
      break;
    case Hash::dcso:
      each(fnv1_hash);
      break;
    case Hash::parquet:
      each([](std::string_view key) { return XXH64(key.data(), key.size(), 0); });
      break;
    default:
      // A seed known to be zero saves an addition for every word of the secret.
      if (design.seed == 0) {
        each([](std::string_view key) { return hash_bytes(key, 0); });
      } else {
        each([seed = design.seed](std::string_view key) { return hash_bytes(key, seed); });
      }
  }
  return digests;
}

Digests DigestList::select(const Digests& from, const bool* chosen, bool wanted) {
  const auto words = std::ranges::count_if(from.words, [](const u64* w) { return w != nullptr; });
  Digests digests = make_room(from.size, words);
  for (int w = 0; w < words; ++w) {
    u64* const out = words_[w].data();
    size_t kept = 0;
    for (size_t i = 0; i < from.size; ++i) {
      out[kept] = from.words[w][i];
      kept += chosen[i] == wanted ? 1 : 0;
    }
    digests.size = kept;
  }
  return digests;
}

}  // namespace bitsieve
