#pragma once

#include "base/numbers.h"

namespace bitsieve {

// XXH3 with seed 0, by the widest instructions that this processor has.
u64 checksum(const void* data, size_t size);

}  // namespace bitsieve
