// From a caller's Shape and BuildOptions to what goes into a header, with every option checked.
#pragma once

#include <bitsieve/shape.h>

#include <optional>

#include "format/values.h"
#include "kinds/kind.h"

namespace bitsieve {

struct Blueprint {
  Blueprint(const Shape& shape, const BuildOptions& options);

  // The segment of an approximate filter for this many distinct keys. Throws ErrorCode::full if
  // they are more than a stated capacity.
  SegmentEntry segment_for(u64 keys) const;
  // The header that goes with that segment.
  Header header_for(const SegmentEntry& entry) const;

  Header header;
  Sizing sizing;
  std::optional<SegmentEntry> fixed;  // The size is stated, or is another file's.
  std::optional<Interval> range;      // Stated for a bitmap or tally.
  bool like = false;
};

Resources resources_of(const BuildOptions& options);

}  // namespace bitsieve
