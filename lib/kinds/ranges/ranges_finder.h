#pragma once

#include "kinds/ranges/occupancy.h"
#include "kinds/ranges/page_index.h"

namespace bitsieve {

// A table that pays once there have been enough lookups. The thread that passes that count makes
// it, and no other waits.
template <class Table>
class WhenItPays : Pinned {
 public:
  ~WhenItPays() { delete table_.load(); }

  template <class... Args>
  const Table* get(size_t lookups, u64 enough, const Args&... args) const {
    if (const Table* made = table_.load(std::memory_order_acquire)) return made;
    const u64 before = lookups_.fetch_add(lookups);
    if (before < enough && before + lookups >= enough) table_ = new Table(args...);
    return table_;
  }

 private:
  mutable std::atomic<u64> lookups_ = 0;
  mutable std::atomic<const Table*> table_ = nullptr;
};

// For either encoding.
class RangesFinder final : public Finder {
 public:
  explicit RangesFinder(const SegmentEntry& entry) : index_(entry) {}

  void find(const Segment& segment, const HashedKeys& keys, bool* hits) const override {
    find(segment, keys, hits, nullptr);
  }
  // Unless `sets` is null, it gets the set of each hit.
  void find(const Segment& segment, const HashedKeys& keys, bool* hits, u64* sets) const;
  // For values that are known to be in so many pages from `first` on, and reads no others.
  void find_within(const Segment& segment, u64 first, u64 count, const HashedKeys& keys,
                   bool* hits) const;

  // Of the packed encoding.
  const PageIndex& index() const { return index_; }

 private:
  PageIndex index_;
  WhenItPays<PageGuide> guide_;
  WhenItPays<Occupancy> occupancy_;
};

inline const RangesFinder& ranges_finder(const Segment& segment) {
  return static_cast<const RangesFinder&>(segment.finder());
}

}  // namespace bitsieve
