// A union that keeps unlike filters as the segments of one file.
#pragma once

#include "kinds/kind.h"

namespace bitsieve {

// Segments that become one segment of the output.
struct Group {
  std::vector<const Segment*> segments;
  SegmentEntry entry;
  u64 keys = 0;       // Their sum.
  double target = 0;  // Its part of the output's target rate.
  Accuracy accuracy = Accuracy::exact;
};

Group group_of(const Store& store, const Segment& segment);
// Without those that are empty or, unless repeats count, the same as an earlier one.
std::vector<Group> distinct_segments(const Stores& inputs);

// A rate of the output's, as users give and get it.
inline double stated(const Output& output, double rate) {
  return rate * probes_per_lookup(output.contents.header.scheme.rule);
}

// Notes the result's target rate, unless the options forbid it.
void set_target(Output& output, const MergeOptions& options, double target);

// Has `write` make a segment of each group. Throws if they are too many, or their rates add up to
// too much.
void write_side_by_side(Output& output, const Stores& inputs, const MergeOptions& options,
                        const std::vector<Group>& groups,
                        const std::function<void(const Group&)>& write);

}  // namespace bitsieve
