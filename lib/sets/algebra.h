#pragma once

#include <bitsieve/merge.h>

#include "base/count.h"
#include "sets/interval_source.h"

namespace bitsieve {

// Passes on the result in order, as intervals that neither overlap nor touch.
void combine_intervals(MergeOp op, const IntervalSources& sources, const TakeInterval& take);
// As one source, which owns them.
std::unique_ptr<IntervalSource> unite(IntervalSources sources);
// The same for the members of one set.
void each_run(IntervalSource& source, const TakeInterval& take);

// These leave out the Jaccard index.
Comparison compare_parts(const WideCount& only_a, const WideCount& only_b, const WideCount& both);
Comparison compare_intervals(IntervalSource& first, IntervalSource& second);

}  // namespace bitsieve
