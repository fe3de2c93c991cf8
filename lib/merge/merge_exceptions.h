// An exception stays where the result of a merge must still report that key absent.
#pragma once

#include <bitsieve/merge.h>

#include "store/store.h"

namespace bitsieve {

// The exceptions of the result once `next`, whose file is still open, has joined the inputs before
// it, which gave `kept`.
ExceptionList merge_exceptions(ExceptionList kept, std::span<const std::unique_ptr<Store>> before,
                               const Store& next, MergeOp op);

}  // namespace bitsieve
