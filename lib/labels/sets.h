// A labelled file gives each key the number of a set of lists. The first numbers are the lists
// themselves, each alone. The rest are places in the side `sets`, a row of u16s.
#pragma once

#include "store/store.h"

namespace bitsieve {

inline constexpr u16 kEndOfSet = 0xffff;
inline constexpr size_t kMostLists = kEndOfSet;

// Passes on at least one list, in order. It takes any number, as a false positive can have.
template <class Take>
void each_list(const Store& store, u64 number, Take take) {
  const u16 lists = store.header().lists;
  if (number < lists) return take(static_cast<u16>(number));
  const Segment* const sets = store.side(Side::sets);
  u64 at = number - lists;
  if (sets == nullptr || at >= sets->entry().limit) return take(static_cast<u16>(number % lists));
  if (!sets->all_checked()) sets->note_lookups(1);
  for (const u64 start = at;; ++at) {
    const u64 page = 2 * at / kPageBytes;
    sets->require(page);
    const u16 list = load<u16>(sets->data() + 2 * at);
    if (list == kEndOfSet && at == start) take(u16{0});
    if (list == kEndOfSet) return sets->require_intact();
    if (list >= lists || at + 1 == sets->entry().limit)
      sets->damaged(page, "has a malformed set of lists");
    take(list);
  }
}

}  // namespace bitsieve
