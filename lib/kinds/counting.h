// The `counting` kind: the lines of the `bloom` kind, with four 4-bit counters in each.
#pragma once

#include "kinds/kind.h"

namespace bitsieve {

extern const KindTraits kCountingKind;

}  // namespace bitsieve
