#include "cells/editor.h"

#include "spill/distinct.h"

namespace bitsieve {

size_t mark_firsts(const KeyScheme& scheme, const HashedKeys& keys, bool* firsts) {
  std::array<u64, kBatchKeys> identities;
  identify(scheme, keys, identities.data());
  std::array<u64, 4 * kBatchKeys> room;
  NumberSet seen;
  seen.reset(keys.size, room);
  seen.insert({identities.data(), keys.size}, firsts);
  return seen.size();
}

void Editor::count(const Layout::Change& change, Word occupied) const {
  if (change.occupied != 0)
    store().update_word(occupied, [&](u64 cells) { return cells + change.occupied; });
  if (change.filled != 0)
    store().update_word(Word::full_cells, [&](u64 cells) { return cells + change.filled; });
}

void Editor::uncount(const Segment& segment, u64 keys) const {
  store().update_word(key_count_word(segment.index()),
                      [=](u64 held) { return held - std::min(held, keys); });
}

void Editor::refuse_more(u64 keys) const {
  const Segment& last = *store().segments().back();
  fail(ErrorCode::full, store().name(),
       "is at capacity: it holds {} of {} keys and cannot take {} more; build it again with a "
       "larger <capacity>",
       last.keys(), last.entry().capacity, keys);
}

u64 Editor::count_absent(const SpotSpace::Stretch& stretch) const {
  u64 absent = 0;
  stretch.read_spots([&](std::span<const u64> some) {
    std::array<bool, kBatchKeys> hits;
    test_spots(*stretch.member.segment, some, hits.data());
    absent += std::count(hits.begin(), hits.begin() + static_cast<i64>(some.size()), false);
  });
  return absent;
}

}  // namespace bitsieve
