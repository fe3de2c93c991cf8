#pragma once

#include <optional>
#include <utility>

#include "kinds/cells.h"
#include "store/store.h"

namespace bitsieve {

// Passes on the pages of a bitmap or tally that are not empty, numbered from value 0 instead of
// from their segment's start. `keep` is as for Segment::scan().
void scan_absolute(const Store& store, u64 first, u64 count, bool keep,
                   const Segment::TakePage& take);

// A bitmap or tally seen as a bitmap: one bit for each value, in pages numbered from value 0.
class MemberPages {
 public:
  // `counts` is as for cells_to_bits().
  explicit MemberPages(const Store& store, unsigned counts = kAnyCount)
      : store_(store), counts_(counts) {}

  // The first page and the end. Nothing if the file has no range.
  std::optional<std::pair<u64, u64>> pages() const;
  // In order. Pages that are left out are empty.
  void scan(u64 first, u64 count, bool keep, const Segment::TakePage& take) const;
  // At least as many as the page has, by the table alone.
  u64 most_members(u64 page) const;
  void release_all() const;

 private:
  const Store& store_;
  unsigned counts_;
};

}  // namespace bitsieve
