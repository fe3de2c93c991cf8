#include "keys/hashed_keys.h"

#include <algorithm>

#include "hash/hash.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

void hash_values(const KeyScheme& scheme, const KeyView& keys, u64* out) {
  if (scheme.rule != KeyRule::integer) {
    for (size_t i = 0; i < keys.size; ++i) {
      const auto bytes = big_endian(keys.value(i));
      out[i] = hash_bytes({bytes.data(), bytes.size()}, scheme.seed);
    }
    return;
  }
  kernels().mix_integers({keys.low, keys.size}, integer_salt(scheme.seed, false), out);
  if (keys.high == nullptr) return;
  const u64 negative_salt = integer_salt(scheme.seed, true);
  for (size_t i = 0; i < keys.size; ++i) {
    if (keys.high[i] == 0) out[i] = mix(keys.low[i] ^ negative_salt);
  }
}

}  // namespace

unsigned hash_words(const KeyScheme& scheme) {
  return scheme.is_hashed() ? hash_id(scheme.hash).words : 2;
}

Interval extremes(const HashedKeys& values) {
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

void identify(const KeyScheme& scheme, const HashedKeys& keys, u64* numbers) {
  kernels().mix_integers(keys.first(), 0, numbers);
  // The values of one bitmap differ in their low halves.
  for (unsigned w = 1; scheme.is_hashed() && w < hash_words(scheme); ++w) {
    for (size_t i = 0; i < keys.size; ++i) numbers[i] = mix(numbers[i] ^ keys.words[w][i]);
  }
}

HashedKeys HashBuffer::hash(const KeyScheme& scheme, const KeyView& keys) {
  if (!scheme.is_hashed()) return {keys.size, {keys.low, keys.high}};
  HashedKeys hashed{keys.size, {words_[0].data()}};
  if (keys.bytes == nullptr) {
    hash_values(scheme, keys, words_[0].data());
    return hashed;
  }
  const HashId& id = hash_id(scheme.hash);
  id.hash({keys.bytes, keys.size}, scheme.seed,
          {words_[0].data(), words_[1].data(), words_[2].data()});
  for (unsigned w = 1; w < id.words; ++w) hashed.words[w] = words_[w].data();
  return hashed;
}

HashedKeys HashBuffer::select(const HashedKeys& from, const bool* chosen, bool wanted) {
  HashedKeys some;
  for (size_t w = 0; w < words_.size() && from.words[w] != nullptr; ++w) {
    u64* const out = words_[w].data();
    const u64* const in = from.words[w];
    size_t kept = 0;
    for (size_t i = 0, size = from.size; i < size; ++i) {
      out[kept] = in[i];
      kept += chosen[i] == wanted ? 1 : 0;
    }
    some.size = kept;
    some.words[w] = out;
  }
  return some;
}

}  // namespace bitsieve
