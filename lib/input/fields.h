// The fields of a line, without quotes. The line has kTextPadding readable bytes after it.
#pragma once

#include <bit>

#include "input/dialect.h"
#include "input/sample.h"
#include "keys/address.h"
#include "keys/ascii.h"
#include "keys/unicode.h"

namespace bitsieve {

inline constexpr Fault kNoField = "has too few fields; check <field> and <delimiter>";

inline bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

// The first blank from `at` on, or `end`. It reads up to 8 bytes beyond that.
inline const char* find_blank(const char* at, const char* end) {
  const auto low_bytes = [](const char* from) {
    const u64 word = load<u64>(from);
    return (word - kOnes * 0x21) & ~word & kOnes * 0x80;
  };
  while (at < end) {
    // Two words at once, since a branch on which of them holds the blank is hard to predict.
    const unsigned first = std::countr_zero(low_bytes(at)) / 8;
    const unsigned second = std::countr_zero(low_bytes(at + 8)) / 8;
    const unsigned length = first + (second & -(first / 8));
    at += length;
    if (length == 16) continue;
    if (at >= end || is_blank(*at)) break;
    ++at;
  }
  return std::min(at, end);
}

inline bool cut_field(std::string_view& line, unsigned wanted, std::optional<char> delimiter) {
  const char* at = line.data();
  const char* const end = at + line.size();
  for (unsigned field = 1;; ++field) {
    const char* stop = nullptr;
    if (delimiter) {
      stop = static_cast<const char*>(std::memchr(at, *delimiter, end - at));
      if (stop == nullptr) stop = end;
    } else {
      while (at < end && is_blank(*at)) ++at;
      if (at == end) return false;
      stop = find_blank(at, end);
    }
    if (field == wanted) {
      line = {at, stop};
      return true;
    }
    if (stop == end) return false;
    at = stop + 1;
  }
}

// Whether a record that may have fields is a comment instead.
inline bool is_comment(std::string_view line, KeyRule rule, const Dialect& dialect) {
  if (line.empty() || line.front() <= ' ') line = trim(line);
  if (line.empty() || !starts_comment(line.front())) [[likely]]
    return false;
  if (rule == KeyRule::ip || has_names(rule)) return true;
  return rule == KeyRule::hex ? line.front() == '#' : dialect.has_comments && is_remark(line);
}

}  // namespace bitsieve
