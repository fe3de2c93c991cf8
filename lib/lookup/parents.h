#pragma once

#include "format/exceptions.h"
#include "keys/fault.h"

namespace bitsieve {

// The names of a batch, each followed by its parents, a batch of those at a time.
class Parents {
 public:
  explicit Parents(const KeyView& names) : names_(names) {}

  static u64 count(const KeyView& names) {
    u64 all = 0;
    for (Parents parents(names); parents.next();) all += parents.size_;
    return all;
  }

  // False after the last.
  bool next() {
    size_t size = 0;
    for (; done_ < names_.size && size + kMostLabels <= kBatchKeys; ++done_) {
      std::string_view name = names_.bytes[done_];
      for (const size_t end = size + kMostLabels; size < end;) {
        owners_[size] = done_;
        keys_[size++] = name;
        const size_t dot = name.find('.');
        if (dot == kNowhere) break;
        name.remove_prefix(dot + 1);
      }
    }
    size_ = size;
    return size != 0;
  }

  KeyView keys() const { return {size_, keys_.data()}; }

  // Sets the hits of the names whose most specific entry is one that was found, not an exception.
  void decide(const bool* found, const Exceptions* exceptions, bool* hits) const {
    for (size_t i = 0; exceptions == nullptr && i < size_; ++i) hits[owners_[i]] |= found[i];
    for (size_t i = 0, decided = kBatchKeys; exceptions != nullptr && i < size_; ++i) {
      if (!found[i] || owners_[i] == decided) continue;
      decided = owners_[i];
      hits[decided] = true;
      for (size_t at = i + 1; at-- != 0 && owners_[at] == decided;)
        hits[decided] &= !exceptions->contains(keys(), at);
    }
  }

 private:
  KeyView names_;
  size_t done_ = 0;
  size_t size_ = 0;
  std::array<std::string_view, kBatchKeys> keys_;
  std::array<u16, kBatchKeys> owners_;
};

}  // namespace bitsieve
