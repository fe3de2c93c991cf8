// The table of kinds: all that the layers above know about any one of them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kinds/layout.h"

namespace bitsieve {

inline constexpr double kMinFpr = 1e-15;
inline constexpr double kMaxFpr = 0.9;

// What an approximate segment is sized by.
struct Sizing {
  u64 keys = 0;
  bool keys_are_promise = false;  // A stated capacity, not a count of what goes in now.
  std::optional<double> fpr = {};
  std::optional<double> bits_per_key = {};
  std::optional<unsigned> probes = {};
};

struct KindTraits {
  Kind kind;
  bool removes = false;         // So a page's sum can fall.
  bool counts_repeats = false;  // So an add must not be replayed.

  // Whether an entry's size and k are possible.
  bool (*accepts)(const Design& design, const SegmentEntry& entry);
  // Null for `ranges`, which is searched instead.
  std::unique_ptr<Layout> (*layout)(const Design& design, const SegmentEntry& entry) = nullptr;

  // The rest are null for the exact kinds.
  // Throws if the kind cannot reach the size or the rate.
  SegmentEntry (*size)(const Design& design, const Sizing& sizing) = nullptr;
  // The expected false-positive rate with this many distinct keys.
  double (*rate)(const Design& design, const SegmentEntry& entry, double keys) = nullptr;
  // The rate of a lookup that lands on a page with this share of its bits set. Null where the
  // sums of pages do not tell.
  double (*page_rate)(const SegmentEntry& entry, double fill) = nullptr;
};

const KindTraits& traits(Kind kind);

// How many pages of a segment have each sum.
class SumHistogram {
 public:
  void add(u64 sum) {
    if (sum >= pages_.size()) pages_.resize(sum + 1);
    ++pages_[sum];
  }
  const std::vector<u32>& pages() const { return pages_; }

 private:
  std::vector<u32> pages_;
};

// The rate of a segment as it is. `occupied` counts its cells that are not zero.
double present_rate(const Design& design, const SegmentEntry& entry, const SumHistogram& sums,
                    u64 occupied);

// Filters with different salts err on different keys, whatever they hold. Never zero.
u32 make_salt(const SegmentEntry& entry, u64 digest);
// Only the product's own hash takes one.
inline bool takes_salt(const Design& design) {
  return design.hash == Hash::xxh3 || design.hash >= Hash::first_custom;
}

// Why no file can have this design; empty if one can.
std::string design_fault(const Design& design);

// The number of distinct keys that most likely left this many cells not zero.
double estimate_keys(const SegmentEntry& entry, u64 occupied_cells);

}  // namespace bitsieve
