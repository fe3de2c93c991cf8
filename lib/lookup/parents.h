#pragma once

#include <bit>

#include "format/exceptions.h"
#include "keys/ascii.h"
#include "keys/fault.h"
#include "keys/string_pool.h"

namespace bitsieve {

// What a lookup asks about a batch of names and their parents, a batch of keys at a time. The names
// lie in a StringPool.
class Parents {
 public:
  explicit Parents(const KeyView& names) : names_(names) {
    kernels().find_dots({names.bytes, names.size}, dots_.data());
  }

  static u64 count(const KeyView& names) {
    u64 all = 0;
    for (Parents parents(names); parents.next();) all += parents.size_;
    return all;
  }

  // False after the last.
  bool next() {
    std::array<u16, 1 << kTopBits> seen;
    std::array<u64, 1 << kTopBits> spellings{};
    size_t size = 0;
    size_t i = from_ = to_;
    for (; i < names_.size && size + kMostLabels <= kBatchKeys; ++i) {
      firsts_[i] = size;
      const std::string_view name = names_.bytes[i];
      const size_t count = split(name, dots_[i], &keys_[size]);
      for (size_t at = 0; at < kUsualLabels; ++at) owners_[size + at] = i;
      if (count > kUsualLabels) [[unlikely]]
        std::fill_n(&owners_[size], count, i);
      size += count;
      // Most names end in one of a few labels, so each of those is asked about once.
      const std::string_view top =
          name.size() <= 64 ? name.substr(std::bit_width(dots_[i])) : keys_[size - 1];
      const u64 spelling = top.size() - 1 < 8 ? load<u64>(top.data()) << (64 - 8 * top.size()) : 0;
      const size_t slot = spelling * 0x9e3779b97f4a7c15 >> (64 - kTopBits);
      if (spelling != 0 && spellings[slot] == spelling) {
        --size;
      } else {
        spellings[slot] = spelling;
        seen[slot] = size - 1;
      }
      tops_[i] = seen[slot];
    }
    to_ = i;
    size_ = size;
    return to_ != from_;
  }

  KeyView keys() const { return {size_, keys_.data()}; }

  // A name is a hit if its most specific entry is one that was found, and no exception.
  void decide(const bool* found, const Exceptions* exceptions, bool* hits) const {
    for (size_t i = from_; i < to_; ++i) hits[i] = found[tops_[i]];
    for (size_t at = 0; at < size_; ++at) hits[owners_[at]] |= found[at];
    for (size_t i = from_; exceptions != nullptr && i < to_; ++i) {
      if (!hits[i]) continue;
      walk(i, [&](size_t key) {
        hits[i] = !exceptions->contains(keys(), key);
        return hits[i] && !found[key];
      });
    }
  }

  // The names that the present keys are of.
  size_t first_name() const { return from_; }
  size_t end_name() const { return to_; }

  // Passes on the keys of a name, the most specific first, while `visit` returns true.
  template <class Visit>
  void walk(size_t name, Visit visit) const {
    for (size_t key = firsts_[name]; key < size_ && owners_[key] == name && key != tops_[name];
         ++key) {
      if (!visit(key)) return;
    }
    visit(tops_[name]);
  }

 private:
  static constexpr unsigned kTopBits = 7;
  static constexpr size_t kUsualLabels = 4;

  // Writes the name and its parents, and returns how many they are. For a usual name, no branch
  // depends on that.
  static size_t split(std::string_view name, u64 dots, std::string_view* out) {
    const char* const text = name.data();
    size_t count = 1;
    out[0] = name;
    for (size_t i = 1; i < kUsualLabels; ++i, dots &= dots - 1) {
      const size_t start = std::countr_zero(dots | u64{1} << 63) + 1;
      out[i] = {text + start, name.size() - start};
      count += dots != 0 ? 1 : 0;
    }
    if (dots == 0 && name.size() <= 64) [[likely]]
      return count;
    for (size_t dot = 0; count < kMostLabels && (dot = out[count - 1].find('.')) != kNowhere;
         ++count)
      out[count] = out[count - 1].substr(dot + 1);
    return count;
  }

  KeyView names_;
  size_t from_ = 0;  // The names of the present keys.
  size_t to_ = 0;
  size_t size_ = 0;
  std::array<std::string_view, kBatchKeys> keys_;
  std::array<u16, kBatchKeys> owners_;  // For each key, its name.
  std::array<u16, kBatchKeys> firsts_;  // For each name, its first key, and that of its last label.
  std::array<u16, kBatchKeys> tops_;
  std::array<u64, kBatchKeys> dots_;
};

}  // namespace bitsieve
