#include "keys/unicode.h"

#include <utf8proc.h>

#include <array>
#include <atomic>
#include <vector>

namespace bitsieve {
namespace {

constexpr Fault kNotUtf8 =
    "is not UTF-8; name the file's encoding with --encoding, or use --key bytes";
// utf8proc sorts a run of combining marks in quadratic time. Unicode's stream-safe limit is 30.
constexpr size_t kMostMarks = 256;

// Returns the character's length, or 0 if it is not valid.
size_t decode(std::string_view text, utf8proc_int32_t& code) {
  code = static_cast<u8>(text.front());
  if (code < 0x80) return 1;
  const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const u8*>(text.data()),
                                                   static_cast<i64>(text.size()), &code);
  return length > 0 ? length : 0;
}

// Unicode's White_Space, and the byte-order mark.
bool is_space(utf8proc_int32_t code) {
  if (code < 0x80) return is_ascii_space(static_cast<char>(code));
  return code == 0x85 || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
         code == 0x2028 || code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000 ||
         code == 0xfeff;
}

void transform(std::string_view text, int options, std::string& out) {
  thread_local std::vector<utf8proc_int32_t> codes(256);
  const auto flags = static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE);
  const auto decompose = [&] {
    return utf8proc_decompose(reinterpret_cast<const u8*>(text.data()),
                              static_cast<i64>(text.size()), codes.data(),
                              static_cast<i64>(codes.size() - 1), flags);
  };
  const utf8proc_ssize_t count = decompose();
  if (static_cast<size_t>(count) >= codes.size()) {
    codes.resize(count + 1);
    decompose();
  }
  out.assign(reinterpret_cast<const char*>(codes.data()),
             utf8proc_reencode(codes.data(), count, flags));
}

void normalize(std::string_view text, bool fold, std::string& out) {
  if (!fold) return transform(text, UTF8PROC_COMPOSE, out);
  // Marks must be in order before the fold, which turns one of them into a letter.
  transform(text, UTF8PROC_DECOMPOSE, out);
  transform(out, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD, out);
}

bool is_mark(utf8proc_int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC;
}

// Whether a text of only such characters is its own normal form. The answer comes from utf8proc
// itself and is remembered, which makes most text that is not ASCII ten times faster.
bool is_settled(std::string_view character, utf8proc_int32_t code, bool fold) {
  enum Answer : u8 { unknown, yes, no };
  static std::array<std::array<std::atomic<Answer>, 0x10000>, 2> answers;
  if (code > 0xffff) return false;
  std::atomic<Answer>& answer = answers[fold ? 1 : 0][code];
  if (answer.load(std::memory_order_relaxed) == unknown) {
    std::string normal;
    normalize(character, fold, normal);
    const bool joins_previous = is_mark(code) || (code >= 0x1160 && code <= 0x11ff);  // Or a jamo.
    answer.store(normal == character && !joins_previous ? yes : no, std::memory_order_relaxed);
  }
  return answer.load(std::memory_order_relaxed) == yes;
}

}  // namespace

std::string_view trim(std::string_view text) {
  utf8proc_int32_t code = 0;
  while (!text.empty()) {
    const size_t length = decode(text, code);
    if (length == 0 || !is_space(code)) break;
    text.remove_prefix(length);
  }
  while (!text.empty()) {
    size_t start = text.size() - 1;
    while (start > 0 && text.size() - start < 3 && (text[start] & 0xc0) == 0x80) --start;
    if (decode(text.substr(start), code) != text.size() - start || !is_space(code)) break;
    text = text.substr(0, start);
  }
  return text;
}

Fault compose(std::string_view& text, bool fold, std::string& scratch) {
  bool settled = true;
  size_t marks = 0;
  for (size_t at = 0; at < text.size();) {
    utf8proc_int32_t code = 0;
    const size_t length = decode(text.substr(at), code);
    if (length == 0) return kNotUtf8;
    if (code == 0)
      return "has a zero byte; use --encoding for UTF-16, -z for NUL-separated records, or unpack "
             "it";
    if (is_settled(text.substr(at, length), code, fold)) {
      marks = 0;
    } else {
      settled = false;
      marks = is_mark(code) ? marks + 1 : 0;
      if (marks > kMostMarks) return "has over 256 combining marks in a row; use --key bytes";
    }
    at += length;
  }
  if (settled) return nullptr;
  normalize(text, fold, scratch);
  text = scratch;
  return nullptr;
}

Fault to_utf16(std::string_view text, std::string& out) {
  out.clear();
  const auto put = [&out](int unit) {
    out += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
  };
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const size_t length = decode(text, code);
    if (length == 0)
      return "is not UTF-8, so it has no UTF-16 form; name its encoding with --encoding";
    if (code > 0xffff) put(0xd7c0 + (code >> 10));
    put(code > 0xffff ? 0xdc00 | (code & 0x3ff) : code);
    text.remove_prefix(length);
  }
  return nullptr;
}

}  // namespace bitsieve
