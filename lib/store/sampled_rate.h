#pragma once

#include "store/store.h"

namespace bitsieve {

// The false-positive rate of a filter whose hash reads bytes, found by looking up keys that it does
// not hold. They are always the same keys. It is `theory` unless they show that to be wrong.
double sampled_rate(const Store& store, double theory);

}  // namespace bitsieve
