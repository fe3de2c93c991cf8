// A page's 8 bytes in the page table.
#pragma once

#include "base/numbers.h"
#include "hash/checksum.h"
#include "hash/mix.h"

namespace bitsieve {

class PageEntry {
 public:
  explicit PageEntry(u64 stored) : bits_(stored) {}

  // The page's number and sum go into its checksum, so a moved page or a wrong sum fails too.
  static PageEntry sealed(u64 number, u64 sum, const u8* page) {
    return from_hash(number, sum, checksum(page, kPageBytes));
  }

  static PageEntry empty(u64 number) {
    static const u64 kEmptyHash = [] {
      static const u8 kZeros[kPageBytes] = {};
      return checksum(kZeros, kPageBytes);
    }();
    return from_hash(number, 0, kEmptyHash);
  }

  u64 stored() const { return bits_; }
  // Whether the entry itself is whole, which can be told without reading its page.
  bool intact() const { return guarded(bits_) == bits_; }
  // The sum of the page's cells when it was last sealed.
  u64 sum() const { return bits_ & (kOpen - 1); }
  // A writer may have changed the page, so its checksum no longer holds.
  bool is_open() const { return (bits_ & kOpen) != 0; }
  PageEntry opened() const { return PageEntry(guarded(bits_ | kOpen)); }

  bool matches(u64 number, const u8* page) const { return *this == sealed(number, sum(), page); }

  friend bool operator==(PageEntry, PageEntry) = default;

 private:
  static constexpr u64 kOpen = u64{1} << 17;

  // The top byte makes the XOR of all eight 0xA5, so a zeroed entry is never intact.
  static u64 guarded(u64 bits) {
    bits &= kMaxU64 >> 8;
    u64 fold = bits ^ bits >> 32;
    fold ^= fold >> 16;
    return bits | (fold ^ fold >> 8 ^ 0xa5) << 56;
  }

  static PageEntry from_hash(u64 number, u64 sum, u64 hash) {
    return PageEntry(guarded(sum | mix(hash ^ mix(number << 17 | sum)) >> 26 << 18));
  }

  u64 bits_;
};

}  // namespace bitsieve
