// From a caller's Shape and BuildOptions to what goes into a header, with every option checked.
#pragma once

#include <bitsieve/shape.h>

#include "base/message.h"
#include "format/annotations.h"
#include "format/header.h"
#include "input/reading.h"
#include "os/budget.h"

namespace bitsieve {

class KindOps;

struct BuildSpec {
  BuildSpec(const Shape& given, const BuildOptions& options);

  const KeyScheme& scheme() const { return header.scheme; }
  Reading reading() const { return {scheme(), Purpose::build, rule_is_named, min_count}; }
  // Throws if a build of `file` has too few distinct keys.
  void require_keys(const fs::path& file, u64 keys) const;

  const KindOps* kind = nullptr;
  Header header;
  ShapeOptions shape;
  std::optional<SegmentEntry> fixed;  // The size is stated, or is another file's.
  std::optional<Interval> range;      // The values are stated, or are another file's.
  bool seeded = false;
  std::optional<u64> min_keys;
  bool rule_is_named = false;  // By an option, or by the file that it is like.
  u64 min_count = 0;
  bool labels = false;
  Annotations annotations;  // Its notes.
};

Resources resources_of(const BuildOptions& options);

}  // namespace bitsieve
