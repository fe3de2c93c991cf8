#pragma once

#include <array>
#include <span>

#include "format/header.h"
#include "format/values.h"
#include "hash/hash_ids.h"

namespace bitsieve {

// All that a kind needs to know of each key: one to three words of hash, or for an exact kind the
// halves of its value, as in KeyView.
struct HashedKeys {
  size_t size = 0;
  HashWords words = {};

  std::span<const u64> first() const { return {words[0], size}; }
  u128 value(size_t i) const { return KeyView{size, nullptr, words[0], words[1]}.value(i); }

  HashedKeys slice(size_t from, size_t count) const {
    HashedKeys part{count, words};
    for (const u64*& word : part.words) word = word != nullptr ? word + from : nullptr;
    return part;
  }
};

// Room for the hashes of a batch. A result is valid until the next call.
class HashBuffer {
 public:
  // It may point into `keys`.
  HashedKeys hash(const KeyScheme& scheme, const KeyView& keys);
  // Copies those for which `chosen` equals `wanted`. They may be this buffer's own.
  HashedKeys select(const HashedKeys& from, const bool* chosen, bool wanted);

 private:
  std::array<std::array<u64, kBatchKeys>, 3> words_;
};

// One number for each key, spread evenly. Keys with different hashes have different numbers,
// unless their hashes are wider than 64 bits and collide.
void identify(const KeyScheme& scheme, const HashedKeys& keys, u64* numbers);

// The narrowest interval that holds all the values of an exact kind's keys.
Interval extremes(const HashedKeys& values);

unsigned hash_words(const KeyScheme& scheme);

}  // namespace bitsieve
