#pragma once

#include <atomic>

#include "cells/layout.h"

namespace bitsieve {

// A layout whose spots are the numbers of single cells, of one or two bits.
template <unsigned kBits>
class CellLayout : public Layout {
 public:
  explicit CellLayout(u64 cells, unsigned spots_per_key = 1)
      : Layout(page_factor_for(kPageBits / kBits), cells - 1, spots_per_key) {}

  void test(const u8* pages, std::span<const u64> spots, bool* hits) const override {
    // An outside spot reads the first spot that is inside, whose page has been checked.
    const u64 last = last_spot();
    size_t inside = 0;
    while (inside < spots.size() && spots[inside] > last) hits[inside++] = false;
    if (inside == spots.size()) return;
    const u64* const rest = spots.data() + inside;
    const auto cell = [=, stand_in = *rest](size_t i) {
      return rest[i] <= last ? rest[i] : stand_in;
    };
    with_prefetch(
        spots.size() - inside, kLinesAhead, [=](size_t i) { prefetch(pages + rest[i] / kPerByte); },
        [=, out = hits + inside](size_t i) {
          out[i] = (get(pages, cell(i)) != 0) & (rest[i] <= last);
        });
  }

  void add(Pages pages, std::span<const u64> spots) const override {
    each_cell(pages, spots, [](u8& byte, unsigned shift) {
      // Readers may be looking, so the load and the store are each atomic, which costs nothing.
      const u8 seen = __atomic_load_n(&byte, __ATOMIC_RELAXED);
      const u8 raised = kBits == 1 ? seen | 1U << shift
                                   : seen + (((seen >> shift & kTop) != kTop ? 1 : 0) << shift);
      __atomic_store_n(&byte, raised, __ATOMIC_RELAXED);
    });
  }

  Change add_shared(u8* pages, std::span<const u64> spots) const override {
    Change change;
    each_cell({pages}, spots, [&change](u8& byte, unsigned shift) {
      const std::atomic_ref shared(byte);
      u8 seen = shared.load(std::memory_order_relaxed);
      while ((seen >> shift & kTop) != kTop &&
             !shared.compare_exchange_weak(seen, seen + (1 << shift), std::memory_order_relaxed)) {
      }
      change.occupied += (seen >> shift & kTop) == 0 ? 1 : 0;
      change.filled += kBits > 1 && (seen >> shift & kTop) == kTop - 1 ? 1 : 0;
    });
    return change;
  }

  std::optional<u64> remove(Pages pages, u64 spot) const override {
    const u8 mask = kTop << shift_of(spot);
    return (std::atomic_ref(*pages.at(spot / kPerByte)).fetch_and(~mask) & mask) != 0
               ? std::optional<u64>(1)
               : std::nullopt;
  }

 protected:
  static unsigned get(const u8* pages, u64 cell) {
    return __atomic_load_n(pages + cell / kPerByte, __ATOMIC_RELAXED) >> shift_of(cell) & kTop;
  }

 private:
  static constexpr unsigned kPerByte = 8 / kBits;
  static constexpr unsigned kTop = (1U << kBits) - 1;

  static unsigned shift_of(u64 cell) { return cell % kPerByte * kBits; }

  template <class Visit>
  static void each_cell(Pages pages, std::span<const u64> spots, Visit visit) {
    with_prefetch(
        spots.size(), kLinesAhead, [=](size_t i) { prefetch(pages.at(spots[i] / kPerByte)); },
        [=](size_t i) { visit(*pages.at(spots[i] / kPerByte), shift_of(spots[i])); });
  }
};

}  // namespace bitsieve
