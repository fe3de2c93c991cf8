// How the files of a merge or a comparison go together.
#pragma once

#include <bitsieve/merge.h>

#include "store/store.h"

namespace bitsieve {

// Throws unless the two key rules agree, and the kinds too unless both are exact.
void require_same_keys(const Store& a, const Store& b);

// The exceptions of the result once `next`, whose file is still open, has joined the inputs before
// it, which gave `kept`.
ExceptionList merge_exceptions(ExceptionList kept, std::span<const std::unique_ptr<Store>> before,
                               const Store& next, MergeOp op);

}  // namespace bitsieve
