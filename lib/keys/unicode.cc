#include "keys/unicode.h"

#include <utf8proc.h>

#include <array>
#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "hash/hash.h"
#include "keys/repertoire.h"

static_assert(UTF8PROC_VERSION_MAJOR > 2 || UTF8PROC_VERSION_MINOR >= 8,
              "the key rules need Unicode 15.0, which came with utf8proc 2.8");

namespace bitsieve {
namespace {

constexpr Fault kNotUtf8 =
    "is not UTF-8; build with <key bytes> to take it as it is[, or name the file's encoding with "
    "<encoding>]";
constexpr Fault kZeroByte =
    "has a zero byte[; use <encoding> for UTF-16, <null> for NUL-separated records, or unpack it]";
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
// Set in the form of a character that stays as it is, and that nothing after it joins.
constexpr u64 kInert = u64{1} << 63;

u64 as_form(std::string_view bytes) {
  return u64{bytes.size()} << 56 | load_short(bytes.data(), bytes.size());
}

[[gnu::noinline]] u64 work_out_form(std::string_view character, utf8proc_int32_t code, bool fold) {
  if (!is_assigned(code) || character == kRareVowel) return as_form(character) | kInert;
  std::string normal;
  normalize(character, fold, normal);
  const auto joins_previous = [](utf8proc_int32_t c) {
    return is_mark(c) || (c >= 0x1160 && c <= 0x11ff);
  };  // Or a jamo.
  bool alone = !joins_previous(code) && normal.size() < 8;
  for (size_t at = 0; alone && at < normal.size(); alone = !joins_previous(code)) {
    at += decode(std::string_view(normal).substr(at), code);
  }
  return alone ? as_form(normal) : kNeedsContext;
}

// The answers come from utf8proc itself and are remembered, which is ten times faster.
u64 form_of(std::string_view character, utf8proc_int32_t code, bool fold) {
  static std::array<std::array<std::atomic<u64>, 0x20000>, 2> forms;
  if (code >= 0x20000) return work_out_form(character, code, fold);
  std::atomic<u64>& known = forms[fold ? 1 : 0][code];
  if (known.load(std::memory_order_relaxed) == 0)
    known.store(work_out_form(character, code, fold), std::memory_order_relaxed);
  return known.load(std::memory_order_relaxed);
}

// Of a letter with its marks. A script has few of those, so the latest are remembered.
const std::string& form_of_cluster(std::string_view cluster, bool fold) {
  constexpr size_t kSlots = 1024;
  thread_local std::vector<std::pair<std::string, std::string>> known(2 * kSlots);
  auto& [text, normal] = known[hash_bytes(cluster, 0) % kSlots + (fold ? kSlots : 0)];
  if (text != cluster) {
    text.clear();
    normalize(cluster, fold, normal);
    text = cluster;
  }
  return normal;
}

// The length of the characters at the start of the text that need their context, or 0 if too many
// marks are among them. A long run is cut before a letter, which by then joins nothing.
size_t run_in_context(std::string_view text, bool fold) {
  constexpr size_t kLongRun = 64;
  size_t at = 0;
  for (size_t marks = 0; at < text.size();) {
    utf8proc_int32_t code = 0;
    const size_t length = decode(text.substr(at), code);
    if (length == 0 || code == 0 || form_of(text.substr(at, length), code, fold) != kNeedsContext)
      break;
    marks = is_mark(code) ? marks + 1 : 0;
    if (marks > kMostMarks) return 0;
    if (marks == 0 && at > kLongRun) break;
    at += length;
  }
  return at;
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

std::string without_invisibles(std::string_view text) {
  std::string kept;
  for (utf8proc_int32_t code = 0; !text.empty();) {
    const size_t length = decode(text, code);
    const std::string_view character = text.substr(0, std::max<size_t>(1, length));
    if (length < 2 || utf8proc_category(code) != UTF8PROC_CATEGORY_CF || !is_assigned(code))
      kept += character;
    text.remove_prefix(character.size());
  }
  return kept;
}

Fault compose(std::string_view& key, bool fold, std::string& scratch) {
  const std::string_view text = key;
  // Only the room that a long text uses is touched.
  const size_t step = std::min(text.size() + 8, kPageBytes);
  if (scratch.capacity() < 3 * text.size() + step) scratch.reserve(3 * text.size() + step);
  std::span<char> out = scratch;
  size_t size = 0;
  const auto room = [&](size_t bytes) {
    if (out.size() < size + bytes) [[unlikely]] {
      scratch.resize(size + bytes + step);
      out = scratch;
    }
    return &out[size];
  };
  // Where the character starts that a mark would join, in the text and in the result.
  size_t base = 0;
  size_t base_out = 0;
  for (size_t at = 0; at < text.size();) {
    if (!fold && text.size() - at >= 8 && is_plain({&text[at], 8})) {
      store(room(8), load<u64>(&text[at]));
      base = (at += 8) - 1;
      base_out = (size += 8) - 1;
      continue;
    }
    utf8proc_int32_t code = 0;
    const size_t length = decode({&text[at], text.size() - at}, code);
    if (length == 0) return kNotUtf8;
    if (code == 0) return kZeroByte;
    const u64 form = form_of({&text[at], length}, code, fold);
    if (form != kNeedsContext) [[likely]] {
      store(room(8), form);
      base = std::exchange(at, at + length);
      base_out = std::exchange(size, size + (form >> 56 & 7));
      if ((form & kInert) == 0) [[likely]]
        continue;
    } else {
      const size_t run = run_in_context(text.substr(at), fold);
      if (run == 0) return "has over 256 combining marks in a row; use <key bytes>";
      at += run;
      const std::string& normal = form_of_cluster(text.substr(base, at - base), fold);
      size = base_out;
      size += normal.copy(room(normal.size()), normal.size());
    }
    base = at;
    base_out = size;
  }
  key = {out.data(), size};
  return nullptr;
}

std::string without_rare_vowels(std::string_view text) {
  constexpr int kFirstSyllable = 0xac00;
  constexpr int kSyllables = 11172;
  constexpr int kFinals = 28;
  std::string kept;
  utf8proc_int32_t code = 0;
  for (bool open = false; !text.empty();) {
    const std::string_view character = text.substr(0, std::max<size_t>(1, decode(text, code)));
    text.remove_prefix(character.size());
    if (open && character == kRareVowel) continue;
    kept += character;
    open = code >= kFirstSyllable && code < kFirstSyllable + kSyllables &&
           (code - kFirstSyllable) % kFinals == 0;
  }
  std::string scratch;
  text = kept;
  return compose(text, false, scratch) == nullptr ? std::string(text) : kept;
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
      return "is not UTF-8, so it has no UTF-16 form[; name its encoding with <encoding>]";
    if (code > 0xffff) put(0xd7c0 + (code >> 10));
    put(code > 0xffff ? 0xdc00 | (code & 0x3ff) : code);
    text.remove_prefix(length);
  }
  return nullptr;
}

}  // namespace bitsieve
