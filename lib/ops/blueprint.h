// From a caller's Shape and BuildOptions to what goes into a header, with every option checked.
#pragma once

#include <bitsieve/shape.h>

#include <optional>

#include "format/exceptions.h"
#include "format/values.h"
#include "kinds/kind.h"
#include "os/budget.h"

namespace bitsieve {

struct Blueprint {
  Blueprint(const Shape& shape, const BuildOptions& options);

  // The segment of an approximate filter for this many distinct keys. Throws ErrorCode::full if
  // they are more than a stated capacity. `least_hash` is of those keys, and goes into the salt.
  SegmentEntry segment_for(u64 keys, std::optional<u64> least_hash = {}) const;
  // The header that goes with that segment.
  Header header_for(const SegmentEntry& entry) const;
  // Throws if a build of `file` has too few distinct keys.
  void require_keys(const fs::path& file, u64 keys) const;

  Header header;
  Sizing sizing;
  std::optional<SegmentEntry> fixed;  // The size is stated, or is another file's.
  std::optional<Interval> range;      // Stated for a bitmap or tally.
  bool like = false;
  bool seeded = false;
  std::optional<u64> min_keys;
  bool rule_is_default = false;  // It is `text`, and no one has said so.
};

Resources resources_of(const BuildOptions& options);
Exceptions read_exceptions(const Design& design, const BuildOptions& options, const Budget& budget);

}  // namespace bitsieve
