// Small tests and cuts of text.
#pragma once

#include <string_view>

#include "base/numbers.h"

namespace bitsieve {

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
