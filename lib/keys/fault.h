#pragma once

#include <string_view>

#include "base/numbers.h"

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

inline constexpr size_t kNowhere = std::string_view::npos;
inline constexpr std::string_view kBlanks = " \t";

// The byte-order mark in UTF-8.
inline constexpr std::string_view kMark = "\xef\xbb\xbf";

// Times a byte, gives a word of eight such bytes.
inline constexpr u64 kOnes = 0x0101010101010101;

constexpr bool is_ascii_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

constexpr bool has(std::string_view text, std::string_view part) {
  return text.find(part) != kNowhere;
}

constexpr bool has_any_of(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != kNowhere;
}

// Takes it off the text if it is there, in any case. `prefix` is in lower case.
constexpr bool cut_prefix(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size()) return false;
  for (size_t i = 0; i < prefix.size(); ++i) {
    if ((is_letter(text[i]) ? text[i] | 0x20 : text[i]) != prefix[i]) return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

// Takes off the text what comes before the first of the separators, and that separator.
constexpr std::string_view cut_token(std::string_view& text, std::string_view separators) {
  const std::string_view token = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(token.size() + (token.size() < text.size() ? 1 : 0));
  return token;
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
