#pragma once

#include <array>
#include <span>
#include <vector>

#include "format/header.h"
#include "format/values.h"

namespace bitsieve {

// All that a kind needs to know of each key: one to three words of hash, or for an exact kind the
// halves of its value, as in KeyView.
struct Digests {
  size_t size = 0;
  std::array<const u64*, 3> words = {};

  std::span<const u64> first() const { return {words[0], size}; }
  u128 value(size_t i) const { return KeyView{size, nullptr, words[0], words[1]}.value(i); }

  Digests slice(size_t from, size_t count) const {
    Digests part{count, words};
    for (const u64*& word : part.words) word = word != nullptr ? word + from : nullptr;
    return part;
  }
};

// Owns digests.
class DigestList {
 public:
  // Hashes the keys. The result is valid until the next call, and may point into `keys`.
  Digests digest(const Design& design, const KeyView& keys);
  // Copies those for which `chosen` equals `wanted`. The result is valid until the next call.
  Digests select(const Digests& from, const bool* chosen, bool wanted);

 private:
  Digests make_room(size_t size, unsigned words);

  std::array<std::vector<u64>, 3> words_;
};

// One number for each key, spread evenly. Keys with different digests have different numbers,
// unless their digests are wider than 64 bits and collide.
void identify(const Design& design, const Digests& keys, u64* numbers);

// The narrowest interval that holds all the values of an exact kind's keys.
Interval extremes(const Digests& values);

unsigned digest_words(const Design& design);

}  // namespace bitsieve
