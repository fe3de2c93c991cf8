#include "keys/unicode.h"

#include <utf8proc.h>

#include <array>
#include <atomic>
#include <utility>
#include <vector>

namespace bitsieve {
namespace {

constexpr Fault kNotUtf8 =
    "is not UTF-8; name the file's encoding with --encoding, or use --key bytes";
constexpr Fault kZeroByte =
    "has a zero byte; use --encoding for UTF-16, -z for NUL-separated records, or unpack it";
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

// The normal form of one character: its length in the top byte, and its bytes below. It is
// kNeedsContext unless that form is the same beside any other character for which it is not.
constexpr u64 kNeedsContext = kMaxU64;

[[gnu::noinline]] u64 work_out_form(std::string_view character, utf8proc_int32_t code, bool fold) {
  std::string normal;
  normalize(character, fold, normal);
  const auto joins_previous = [](utf8proc_int32_t c) {
    return is_mark(c) || (c >= 0x1160 && c <= 0x11ff);
  };  // Or a jamo.
  bool alone = !joins_previous(code) && normal.size() <= 2 * character.size();
  for (size_t at = 0; alone && at < normal.size(); alone = !joins_previous(code)) {
    at += decode(std::string_view(normal).substr(at), code);
  }
  return alone ? u64{normal.size()} << 56 | load_short(normal.data(), normal.size())
               : kNeedsContext;
}

// The answers come from utf8proc itself and are remembered, which is ten times faster.
u64 form_of(std::string_view character, utf8proc_int32_t code, bool fold) {
  static std::array<std::array<std::atomic<u64>, 0x10000>, 2> forms;
  if (code > 0xffff) return kNeedsContext;
  std::atomic<u64>& known = forms[fold ? 1 : 0][code];
  if (known.load(std::memory_order_relaxed) == 0)
    known.store(work_out_form(character, code, fold), std::memory_order_relaxed);
  return known.load(std::memory_order_relaxed);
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
  if (scratch.size() < 2 * text.size() + 8) scratch.resize(2 * text.size() + 8);
  char* out = scratch.data();
  bool by_character = true;
  size_t marks = 0;
  for (size_t at = 0; at < text.size();) {
    if (!fold && text.size() - at >= 8 && is_plain({&text[at], 8})) {
      store(std::exchange(out, out + 8), load<u64>(&text[std::exchange(at, at + 8)]));
      marks = 0;
      continue;
    }
    utf8proc_int32_t code = 0;
    const size_t length = decode({&text[at], text.size() - at}, code);
    if (length == 0) return kNotUtf8;
    if (code == 0) return kZeroByte;
    const u64 form = form_of({&text[std::exchange(at, at + length)], length}, code, fold);
    marks = form == kNeedsContext && is_mark(code) ? marks + 1 : 0;
    if (marks > kMostMarks) return "has over 256 combining marks in a row; use --key bytes";
    by_character = by_character && form != kNeedsContext;
    if (form != kNeedsContext) store(std::exchange(out, out + (form >> 56)), form);
  }
  if (!by_character) normalize(text, fold, scratch);
  text = {scratch.data(),
          by_character ? static_cast<size_t>(out - scratch.data()) : scratch.size()};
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
