// The library's names for the definition of a `bloom` probe.
#pragma once

#include "base/numbers.h"

namespace bitsieve {

using detail::bloom_step;
using detail::BloomProbe;
using detail::Geometry;
using detail::kLinesPerPage;
using detail::kStepFactor;

static_assert(kLinesPerPage == kPageBytes / kLineBytes);
inline constexpr unsigned kWordsPerLine = kLineBytes / 8;
inline constexpr unsigned kMaxBloomLines = 8;

}  // namespace bitsieve
