#pragma once

#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

// Why a text is no key, worded to follow it in a message: `"x" is not an integer`. Null if it is
// one.
using Fault = const char*;

// No error: a blank line or a comment. It is told apart by its address.
inline constexpr char kNoKey[] = "is blank";

// Which of the values is the stray one depends on their order, so none of them may be skipped.
inline constexpr char kTooFarApart[] =
    "lies too far from the other values for a bitmap or tally to find their range; use <kind "
    "ranges>, or state a <range> of up to 2^40 values";

inline constexpr Fault kBackwardRange = "is a range that ends before it starts";
inline constexpr Fault kMixedRange = "is a range from one kind of address to the other";

// The byte-order mark in UTF-8.
inline constexpr std::string_view kMark = "\xef\xbb\xbf";

// Times a byte, gives a word of eight such bytes.
inline constexpr u64 kOnes = 0x0101010101010101;

constexpr bool is_ascii_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

// True only if there is nothing to trim: both ends are visible ASCII.
constexpr bool is_tight(std::string_view text) {
  return !text.empty() && static_cast<signed char>(text.front()) > ' ' &&
         static_cast<signed char>(text.back()) > ' ';
}

constexpr std::string_view trim_ascii(std::string_view text) {
  while (!text.empty() && is_ascii_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_ascii_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace bitsieve
