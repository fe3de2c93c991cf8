#pragma once

#include "kinds/ranges/page_index.h"

namespace bitsieve {

// For either encoding.
class RangesFinder final : public Finder {
 public:
  explicit RangesFinder(const SegmentEntry& entry) : index_(entry) {}
  ~RangesFinder() override { delete guide_.load(); }

  void find(const Segment& segment, const HashedKeys& keys, bool* hits) const override;
  // For values that are known to be in so many pages from `first` on, and reads no others.
  void find_within(const Segment& segment, u64 first, u64 count, const HashedKeys& keys,
                   bool* hits) const;

  // Of the packed encoding.
  const PageIndex& index() const { return index_; }

 private:
  const PageGuide* guide(const Segment& segment, size_t lookups) const;

  PageIndex index_;
  mutable std::atomic<u64> lookups_ = 0;
  mutable std::atomic<const PageGuide*> guide_ = nullptr;
};

inline const RangesFinder& ranges_finder(const Segment& segment) {
  return static_cast<const RangesFinder&>(segment.finder());
}

}  // namespace bitsieve
