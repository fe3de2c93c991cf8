#pragma once

#include <atomic>
#include <vector>

#include "os/buffer.h"

namespace bitsieve {

// A set of the numbers below a size, safe from any number of threads. It costs no memory until it
// is used.
class BitSet {
 public:
  explicit BitSet(u64 size = 0, Buffer::Use use = Buffer::Use::sparse)
      : few_(size <= kFew ? ceil_div(size, 64) : 0),
        many_(size <= kFew ? 0 : ceil_div(size, 64) * 8, use),
        words_(size <= kFew ? few_.data() : many_.data<u64>()) {}

  bool contains(u64 n) const {
    return (word(n).load(std::memory_order_acquire) >> n % 64 & 1) != 0;
  }
  // False if it was there already.
  bool insert(u64 n) const {
    const u64 bit = u64{1} << n % 64;
    return (word(n).fetch_or(bit) & bit) == 0;
  }
  void expect(u64 n) const { prefetch(words_ + n / 64); }

  // For so many numbers from `first` on, once no one inserts: whether each is there, or is not.
  void read(u64 first, size_t count, bool there, bool* answers) const {
    const u64* const words = words_;
    for (size_t i = 0; i < count; ++i)
      answers[i] = ((words[(first + i) / 64] >> (first + i) % 64 & 1) != 0) == there;
  }

 private:
  std::atomic_ref<u64> word(u64 n) const { return std::atomic_ref(words_[n / 64]); }

  // So few are not worth a mapping, where thousands of files are open.
  static constexpr u64 kFew = 8192;

  std::vector<u64> few_;
  Buffer many_;
  u64* words_;
};

}  // namespace bitsieve
