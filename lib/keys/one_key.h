#pragma once

#include <optional>

#include "format/header.h"
#include "hash/hash.h"
#include "hash/hash_ids.h"
#include "keys/ascii.h"
#include "keys/digest.h"
#include "keys/integer.h"
#include "keys/unicode.h"
#include "simd/kernels.h"

namespace bitsieve {

// Hashes one key that its rule has little to do for, many times sooner than a batch of one. It
// gives nothing for any other.
class OneKeyHasher {
 public:
  explicit OneKeyHasher(const KeyScheme& scheme)
      : rule_(scheme.is_hashed() && !is_foreign(scheme.hash) ? scheme.rule : KeyRule{}),
        seed_(scheme.rule == KeyRule::integer ? integer_salt(scheme.seed, false) : scheme.seed) {}

  // What an integer is XORed with.
  u64 seed() const { return seed_; }

  std::optional<u64> operator()(std::string_view text) const {
    if (rule_ == KeyRule::text ? is_tight(text) && is_plain(text) : rule_ == KeyRule::bytes)
        [[likely]]
      return hash_bytes(text, seed_);
    Room lowered;
    if (text.size() > lowered.size() ||
        !(rule_ == KeyRule::hex ? is_hex(text)
                                : rule_ == KeyRule::fold && is_tight(text) && is_plain(text)))
      return std::nullopt;
    kernels().lower_ascii(text, lowered.data());
    return hash_bytes({lowered.data(), text.size()}, seed_);
  }

  std::optional<u64> operator()(u64 natural) const {
    if (rule_ == KeyRule::integer) [[likely]]
      return mix(natural ^ seed_);
    if (!keeps_numerals(rule_)) return std::nullopt;
    Room digits;
    return hash_bytes({digits.data(), format_integer(kIntegerZero + natural, digits.data())},
                      seed_);
  }

 private:
  using Room = std::array<char, 256>;

  KeyRule rule_;
  u64 seed_;
};

}  // namespace bitsieve
