#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/numbers.h"

namespace bitsieve {

// That a file holds a key, and with labels, in which set of its lists.
struct Match {
  u32 file;
  u64 set;
};

// What some files hold of one batch.
struct Findings {
  // Some of `items` in a row, which ascend. With labels, it has as many of `sets`.
  struct Run {
    u32 file;
    u32 size;
    u32 has_sets;
  };

  void clear() {
    runs.clear();
    items.clear();
    sets.clear();
  }
  // Makes a run of the items that have come since there were so many.
  void end_run(u32 file, size_t before, bool has_sets) {
    if (items.size() != before)
      runs.push_back({file, static_cast<u32>(items.size() - before), has_sets ? 1U : 0U});
  }

  // As bytes, and back after those that it has.
  std::vector<u8> pack() const;
  void unpack(std::span<const u8> bytes);

  // Calls `take(item, its matches)` for each item that has any, in order.
  template <class Take>
  void by_item(Take take) const {
    struct Cursor {
      const u16* item;
      const u16* end;
      const u64* set;
    };
    std::vector<Cursor> cursors;
    cursors.reserve(runs.size());
    const u16* item = items.data();
    const u64* set = sets.data();
    for (const Run& run : runs) {
      cursors.push_back({item, item + run.size, run.has_sets != 0 ? set : nullptr});
      item += run.size;
      set += run.has_sets != 0 ? run.size : 0;
    }
    for (size_t stripe = 0, left = items.size(); left != 0; stripe += kStripe) {
      u64 used = 0;
      for (size_t i = 0; i < runs.size(); ++i) {
        for (Cursor& at = cursors[i]; at.item != at.end && *at.item < stripe + kStripe;
             ++at.item, --left) {
          stripe_[*at.item - stripe].push_back({runs[i].file, at.set != nullptr ? *at.set++ : 0});
          used |= u64{1} << (*at.item - stripe);
        }
      }
      for (; used != 0; used &= used - 1) {
        std::vector<Match>& matches = stripe_[std::countr_zero(used)];
        take(stripe + std::countr_zero(used), std::span<const Match>(matches));
        matches.clear();
      }
    }
  }

  std::vector<Run> runs;
  std::vector<u16> items;
  std::vector<u64> sets;

 private:
  // So many items at a time, which bounds the memory where every file holds every key.
  static constexpr size_t kStripe = 64;

  mutable std::array<std::vector<Match>, kStripe> stripe_;
};

}  // namespace bitsieve
