#pragma once

#include <span>
#include <string_view>

#include "spill/arena.h"

namespace bitsieve {

// Counts byte strings in a hash table of bounded size. For one thread.
class KeyCounts {
 public:
  explicit KeyCounts(u64 memory) : memory_(memory) { clear(); }

  // It always has room for kSlack keys more, so that a batch need not check.
  static constexpr size_t kSlack = 2048;
  // Grows if need be. False if that would pass the memory; with `anyway`, it does so.
  bool make_room(bool anyway = false);

  u64 size() const { return size_; }
  void expect(u64 hash) const { prefetch(slots() + (hash & mask_)); }

  void add(u64 hash, std::string_view key, u64 count) {
    const u128 tag = tag_of(key);
    for (u64 at = hash & mask_;; at = (at + 1) & mask_) {
      Slot& slot = slots()[at];
      if (slot.count == 0) return fill(slot, hash, key, count);
      if (slot.hash == hash && (key.size() <= kMostInline ? slot.tag == tag : slot.key() == key)) {
        slot.count += count;
        return;
      }
    }
  }

  // Calls `visit(hash, key, count)` for each key.
  template <class Visit>
  void each(Visit visit) const {
    for (u64 at = 0; at <= mask_; ++at) {
      const Slot& slot = slots()[at];
      prefetch(slots()[(at + 32) & mask_].key().data());
      if (slot.count != 0) visit(slot.hash, slot.key(), slot.count);
    }
  }

  // Keeps the table about as large as its contents needed.
  void clear();

 private:
  static constexpr size_t kMostInline = 15;

  // The tag is a short key itself with its size in the last byte, so that most lookups touch one
  // cache line. For a long key it is an address, a size, and 0xff in the last byte.
  struct Slot {
    u128 tag;
    u64 hash;
    u64 count;

    std::string_view key() const {
      const auto* const bytes = reinterpret_cast<const char*>(&tag);
      const size_t size = static_cast<u8>(bytes[kMostInline]);
      if (size <= kMostInline) return {bytes, size};
      return {load<const char*>(bytes), load<u32>(bytes + 8)};
    }
  };

  static u128 tag_of(std::string_view key) {
    const size_t size = key.size();
    if (size <= 8) return join_halves(u64{size} << 56, load_short(key.data(), size));
    const u64 rest = load<u64>(key.data() + size - 8) >> (8 * (16 - size) % 64);
    return join_halves(rest | u64{size} << 56, load<u64>(key.data()));
  }

  Slot* slots() const { return slots_.data<Slot>(); }
  void fill(Slot& slot, u64 hash, std::string_view key, u64 count);

  u64 memory_;
  Buffer slots_;
  u64 mask_ = 0;
  u64 size_ = 0;
  Arena long_keys_;
  u64 long_bytes_ = 0;
};

}  // namespace bitsieve
