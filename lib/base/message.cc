// With this, programs need no other library at run time.
#define FMT_HEADER_ONLY

#include "base/message.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace bitsieve {
namespace {

constexpr size_t kLongestQuote = 60;

// Format characters can reverse or hide the text around them.
bool is_visible(utf8proc_int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CF &&
         category != UTF8PROC_CATEGORY_ZL && category != UTF8PROC_CATEGORY_ZP;
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string out;
  while (!bytes.empty()) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(reinterpret_cast<const u8*>(bytes.data()),
                                                     static_cast<i64>(bytes.size()), &code);
    const std::string_view piece = bytes.substr(0, length > 0 ? length : 1);
    bytes.remove_prefix(piece.size());
    if (length > 0 && is_visible(code)) {
      out += piece;
      continue;
    }
    for (const char byte : piece) out += fmt::format("\\x{:02x}", static_cast<u8>(byte));
  }
  return out;
}

std::string quote(std::string_view text) {
  size_t cut = std::min(text.size(), kLongestQuote);
  while (cut < text.size() && cut > kLongestQuote - 3 && (text[cut] & 0xC0) == 0x80) --cut;
  return phrase("\"{}{}", printable(text.substr(0, cut)), cut < text.size() ? "...\"" : "\"");
}

std::string decimal(u128 n) {
  return fmt::to_string(n);
}

std::string size_text(u64 bytes) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  size_t unit = 0;
  for (; value >= 1000; value /= 1024) ++unit;
  return phrase("{} {}", value, kUnits.at(unit));
}

std::string shown(const char* wording) {
  std::string text = wording;
  for (char& c : text) {
    const size_t mark = std::string_view("<>[]").find(c);
    if (mark != std::string_view::npos) c = static_cast<char>(kOption + mark);
  }
  return text;
}

std::string shown(double value) {
  return fmt::format("{:.3g}", value);
}

std::string shown(const fs::path& path) {
  return printable(path.native());
}

std::string format_wording(fmt::string_view wording, fmt::format_args args) {
  return fmt::vformat(shown(std::string(wording.data(), wording.size()).c_str()), args);
}

}  // namespace bitsieve
