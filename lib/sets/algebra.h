#pragma once

#include <bitsieve/merge.h>

#include "sets/interval_source.h"

namespace bitsieve {

// Passes on the result in order, as intervals that neither overlap nor touch.
void combine_intervals(MergeOp op, const IntervalSources& sources, const TakeInterval& take);
// The same for the members of one set.
void each_run(IntervalSource& source, const TakeInterval& take);

// It leaves out the Jaccard index.
Comparison compare_intervals(IntervalSource& first, IntervalSource& second);

}  // namespace bitsieve
