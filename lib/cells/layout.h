#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "store/segment.h"

namespace bitsieve {

// A spot's page is scale(spot, page factor). This is the factor for a power of two spots a page.
constexpr u64 page_factor_for(u64 spots_per_page) {
  return kMaxU64 / spots_per_page + 1;
}

// How many consecutive spots touch at most `pages` pages and a part of one more.
constexpr u64 spots_within(u64 pages, u64 page_factor) {
  return pages >= page_factor ? kMaxU64 : static_cast<u64>((u128{pages} << 64) / page_factor);
}

// Where keys live in one segment. A key has one or more *spots*: numbers that each stand for some
// cells of a single page. A higher spot never lies in an earlier page, so a range of spots is a
// range of the file. Threads, spilling and cluster builds all rest on that.
class SpotFinder : public Finder {
 public:
  void find(const Segment& segment, const HashedKeys& keys, bool* hits) const final;

  unsigned spots_per_key() const { return spots_per_key_; }
  // A spot beyond this one belongs to a key outside the segment. Only test() accepts those.
  u64 last_spot() const { return last_spot_; }
  u64 page_factor() const { return page_factor_; }
  u64 page_of(u64 spot) const { return scale(spot, page_factor_); }

  // Each key's spots in turn. `room` holds them all, and is not used if they are the hashes.
  virtual std::span<const u64> locate(const HashedKeys& keys, u64* /*room*/) const {
    return keys.first();
  }
  // Calls `take(first_key, spots)` for slices of a batch that have at most kBatchKeys spots.
  template <class Take>
  void each_slice(const HashedKeys& keys, Take take) const {
    std::array<u64, kBatchKeys> room;
    const size_t step = kBatchKeys / spots_per_key_;
    for (size_t at = 0; at < keys.size; at += step) {
      take(at, locate(keys.slice(at, std::min(step, keys.size - at)), room.data()));
    }
  }

  virtual void test(const u8* pages, std::span<const u64> spots, bool* hits) const = 0;
  // For whole keys, when every page may be read. False if it has no faster way than test().
  virtual bool test_keys(const u8* /*pages*/, const HashedKeys&, bool* /*hits*/) const {
    return false;
  }

 protected:
  SpotFinder(u64 page_factor, u64 last_spot, unsigned spots_per_key = 1)
      : page_factor_(page_factor), last_spot_(last_spot), spots_per_key_(spots_per_key) {}

 private:
  u64 page_factor_;
  u64 last_spot_;
  unsigned spots_per_key_;
};

// The same for a segment whose cells can be changed key by key.
class Layout : public SpotFinder {
 public:
  // Changes in the number of cells that are not zero, and that are at their top value. Only kinds
  // that keep such a count report it.
  struct Change {
    u64 occupied = 0;
    u64 filled = 0;
  };

  // With plain stores: no one else may be writing to these pages.
  virtual void add(Pages pages, std::span<const u64> spots) const = 0;
  // With atomic operations.
  virtual Change add_shared(u8* pages, std::span<const u64> spots) const = 0;
  // Atomic too, for a kind that can remove. Returns how many cells it emptied; nothing, with no
  // change, if the spot is absent.
  virtual std::optional<u64> remove(Pages, u64 /*spot*/) const { return std::nullopt; }

 protected:
  using SpotFinder::SpotFinder;
};

// Of a kind that has spots.
inline const SpotFinder& spots_of(const Segment& segment) {
  return static_cast<const SpotFinder&>(segment.finder());
}

// Of a kind that is made of cells.
inline const Layout& layout_of(const Segment& segment) {
  return static_cast<const Layout&>(segment.finder());
}

// At most kBatchKeys at a time, on checked pages.
void test_spots(const Segment& segment, std::span<const u64> spots, bool* hits);

}  // namespace bitsieve
