#pragma once

namespace bitsieve {

// Why a text is no key, worded to follow it in a message: `"x" is not an integer`. Null if it is
// one.
using Fault = const char*;

// No error: a blank line or a comment. It is told apart by its address.
inline constexpr char kNoKey[] = "is blank";

// No error either, but counted: a rule for less than a whole name, or one that blocks nothing.
inline constexpr char kOtherRule[] = "is a rule that does not block a whole name";

inline bool is_error(Fault fault) {
  return fault != kNoKey && fault != kOtherRule;
}

// Which of the values is the stray one depends on their order, so none of them may be skipped.
inline constexpr char kTooFarApart[] =
    "lies too far from the other values for a bitmap or tally to find their range; use <kind "
    "ranges>, or state a <range> of up to 2^40 values";

inline constexpr Fault kBackwardRange = "is a range that ends before it starts";
inline constexpr Fault kMixedRange = "is a range from one kind of address to the other";

}  // namespace bitsieve
