#include "spill/key_counts.h"

#include <bit>

namespace bitsieve {

void KeyCounts::fill(Slot& slot, u64 hash, std::string_view key, u64 count) {
  slot = {tag_of(key), hash, count};
  ++size_;
  if (key.size() <= kMostInline) return;
  const void* const copy = std::memcpy(long_keys_.take(key.size()), key.data(), key.size());
  slot.tag = join_halves(u64{0xff} << 56 | key.size(), reinterpret_cast<u64>(copy));
  long_bytes_ += round_up(key.size(), 16);
}

bool KeyCounts::make_room(bool anyway) {
  const u64 count = mask_ + 1;
  const bool crowded = 2 * (size_ + kSlack) > count;
  // While it grows, the old table and the new one are both there.
  if (!anyway && size_ != 0 && long_bytes_ + (crowded ? 3 : 1) * count * sizeof(Slot) > memory_)
    return false;
  if (!crowded) return true;
  const Buffer old = std::exchange(slots_, Buffer(2 * count * sizeof(Slot), Buffer::Use::dense));
  mask_ = 2 * count - 1;
  for (const Slot& slot : std::span(old.data<Slot>(), count)) {
    if (slot.count == 0) continue;
    u64 at = slot.hash & mask_;
    while (slots()[at].count != 0) at = (at + 1) & mask_;
    slots()[at] = slot;
  }
  return true;
}

void KeyCounts::clear() {
  const u64 count =
      std::min(std::bit_ceil(2 * (size_ + kSlack) + 1), std::max(mask_ + 1, 4 * kSlack));
  if (count != mask_ + 1) {
    slots_ = Buffer(count * sizeof(Slot), Buffer::Use::dense);
  } else if (size_ != 0) {
    std::memset(slots_.data(), 0, count * sizeof(Slot));
  }
  mask_ = count - 1;
  size_ = 0;
  long_bytes_ = 0;
  long_keys_.clear();
}

}  // namespace bitsieve
