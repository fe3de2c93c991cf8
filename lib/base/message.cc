#include "base/message.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdio>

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
    for (const char byte : piece) {
      std::array<char, 5> escape{};
      out.append(escape.data(),
                 std::snprintf(escape.data(), escape.size(), "\\x%02x", static_cast<u8>(byte)));
    }
  }
  return out;
}

std::string quote(std::string_view text) {
  size_t cut = std::min(text.size(), kLongestQuote);
  while (cut < text.size() && cut > kLongestQuote - 3 && (text[cut] & 0xC0) == 0x80) --cut;
  return concat("\"", printable(text.substr(0, cut)), cut < text.size() ? "...\"" : "\"");
}

std::string decimal(u128 n) {
  constexpr u64 kChunk = 1'000'000'000'000'000'000;
  if (n <= kMaxU64) return std::to_string(static_cast<u64>(n));
  return decimal(n / kChunk) + std::to_string(kChunk + static_cast<u64>(n % kChunk)).substr(1);
}

std::string size_text(u64 bytes) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  size_t unit = 0;
  for (; value >= 1000; value /= 1024) ++unit;
  return concat(value, " ", kUnits.at(unit));
}

void append_piece(std::string& out, double value) {
  std::array<char, 32> text{};
  out.append(text.data(), std::snprintf(text.data(), text.size(), "%.3g", value));
}

void append_piece(std::string& out, const std::filesystem::path& path) {
  out += printable(path.native());
}

}  // namespace bitsieve
