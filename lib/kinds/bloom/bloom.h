// The `bloom` kind: a key sets one bit in each word of a few cache lines of one page.
#pragma once

#include <optional>
#include <span>

#include "format/header.h"

namespace bitsieve {

// The segment that a full file gains, or the first of a file without a capacity. It has room for at
// least `keys_coming`. Nothing if no rate is left to give it.
std::optional<SegmentEntry> next_bloom_segment(double file_fpr,
                                               std::span<const SegmentEntry> segments,
                                               u64 keys_held, u64 keys_coming = 0);

}  // namespace bitsieve
