#include "input/table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "keys/ascii.h"
#include "keys/unicode.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

// Bit i of the result: an odd number of the bits up to i are set.
u64 running_parity(u64 bits) {
  for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

// Whether only spaces, or a byte-order mark, lie between the start of a cell and this offset.
bool starts_cell(std::string_view text, size_t offset, char delimiter) {
  text = text.substr(0, offset);
  while (delimiter != ' ' && text.ends_with(' ')) text.remove_suffix(1);
  if (text.ends_with(kMark)) text.remove_suffix(kMark.size());
  return text.empty() || text.back() == delimiter || text.back() == '\n' || text.back() == '\r';
}

u64 without_escaped(std::string_view text, size_t first, u64 quotes) {
  for (u64 left = quotes; left != 0; left &= left - 1) {
    const std::string_view before = text.substr(0, first + std::countr_zero(left));
    if ((before.size() - before.find_last_not_of('\\')) % 2 == 0) quotes ^= left & -left;
  }
  return quotes;
}

}  // namespace

size_t TableScan::scan(std::string_view text, TableSyntax syntax, bool find_cells) {
  const auto [delimiter, quoting, bare_cr_ends] = syntax;
  const size_t blocks = ceil_div(text.size(), 64);
  constexpr size_t kTile = 1024;  // Of blocks. Each looks at the one after it too.
  masks_.resize(4 * (std::min(blocks, kTile) + 1));
  if (find_cells) {
    const size_t most = 4 * (std::min(text.size(), kMostCells + 64 * kTile) + 64);
    cell_ends_.reserve(most);
    record_ends_.reserve(most);
  }
  const std::array wanted = {'"', delimiter, '\n', '\r'};
  std::array<u64, kTile> outer_breaks;

  cells_ = 0;
  stragglers_.clear();
  u64 just_closed = 0;
  records_ = 0;
  size_t whole = 0;
  u64 was_inside = 0;
  u64 may_open = 1;  // The last block ended a cell, or a quoted stretch.
  for (size_t block = 0; block < blocks && cells_ <= kMostCells; ++block) {
    if (block % kTile == 0) {
      std::fill_n(&masks_[4 * std::min(blocks - block, kTile)], 4, 0);
      kernels().match_bytes(text.substr(64 * block, 64 * (kTile + 1)), wanted.data(),
                            masks_.data());
    }
    const u64* const mask = &masks_[4 * (block % kTile)];
    const u64 line_ends = mask[2] | (bare_cr_ends ? mask[3] & ~(mask[2] >> 1 | mask[6] << 63) : 0);
    const u64 breaks = line_ends | mask[1];
    u64 quotes = quoting == Quotes::none ? 0 : mask[0];
    if (quoting == Quotes::backslash) quotes = without_escaped(text, 64 * block, quotes);
    u64 inside = was_inside;
    while (quotes != 0) {
      inside = running_parity(quotes) ^ was_inside;
      u64 strays = quotes & inside & ~((breaks | quotes) << 1 | may_open);
      while (strays != 0 && starts_cell(text, 64 * block + std::countr_zero(strays), delimiter)) {
        strays &= strays - 1;
      }
      if (strays == 0) break;
      quotes ^= strays & -strays;
      inside = was_inside;
    }
    was_inside = -(inside >> 63);
    may_open = (breaks | quotes) >> 63;
    const u64 outer_ends = line_ends & ~inside;
    if (outer_ends != 0) whole = 64 * block + std::bit_width(outer_ends);
    if (!find_cells) continue;

    const u64 closers = quotes & ~inside;
    u64 after =
        (closers << 1 | std::exchange(just_closed, closers >> 63)) & ~(breaks | mask[0] | mask[3]);
    for (; after != 0; after &= after - 1)
      stragglers_.push_back(64 * block + std::countr_zero(after));
    outer_breaks[block % kTile] = breaks & ~inside;
    if (block % kTile == kTile - 1 || block == blocks - 1)
      list_cells(text, 64 * (block - block % kTile), {outer_breaks.data(), block % kTile + 1},
                 delimiter);
  }
  return whole;
}

// `ends` has a bit for each byte from `start` on.
void TableScan::list_cells(std::string_view text, size_t start, std::span<const u64> ends,
                           char delimiter) {
  u32* const cell_ends = cell_ends_.data<u32>();
  u32* const record_ends = record_ends_.data<u32>();
  const size_t cells = cells_ + kernels().find_bits(ends, cell_ends + cells_);
  size_t records = records_;
  for (size_t cell = cells_; cell < cells; ++cell) {
    record_ends[records] = cell;
    records += text[cell_ends[cell] += start] != delimiter ? 1 : 0;
  }
  cells_ = cells;
  records_ = records;
}

// A quote within a cell opens nothing, so the two readings mostly meet at the first quoted cell.
size_t TableScan::find_sure_end(std::span<char> text, TableSyntax syntax) {
  std::string_view all(text.data(), text.size());
  if (all.ends_with('\r')) all.remove_suffix(1);
  const size_t line_end = all.find('\n', 1);
  if (line_end == kNowhere) return 0;
  const auto end_after = [&, from = line_end - 1](char first) {
    text[from] = first;
    const size_t whole = scan(all.substr(from), syntax, /*find_cells=*/false);
    return whole == 0 ? 0 : from + whole;
  };
  const size_t outside = end_after('\n');
  return end_after('"') == outside ? outside : 0;
}

Fault unquote(std::string_view& cell, Quotes quotes, std::string& scratch) {
  const std::string_view quoted = is_tight(cell) ? cell : trim(cell);
  if (!quoted.starts_with('"') || quotes == Quotes::none) return nullptr;
  if (quoted.size() < 2 || !quoted.ends_with('"')) return broken_quotes(quoted);
  const std::string_view inner = quoted.substr(1, quoted.size() - 2);
  const bool escapes = quotes == Quotes::backslash && has(inner, "\\");
  if (inner.find('"') == kNowhere && !escapes) {
    cell = inner;
    return nullptr;
  }
  const size_t start = scratch.size();
  for (size_t i = 0; i < inner.size(); ++i) {
    const char next = i + 1 < inner.size() ? inner[i + 1] : '\0';
    if (inner[i] == '"' && next != '"') return broken_quotes(quoted);
    if (inner[i] == '"' || (escapes && inner[i] == '\\' && (next == '"' || next == '\\'))) ++i;
    scratch += inner[i];
  }
  cell = std::string_view(scratch).substr(start);
  return nullptr;
}

Fault broken_quotes(std::string_view text) {
  return has(text, "\\\"")
             ? "has a quote after a backslash, which CSV does not know; use <quotes backslash>"
             : "has a quote that is never closed where its cell ends; if quotes are only "
               "characters here, use <quotes none>";
}

bool is_rows_without_quotes(std::string_view record, char delimiter, size_t columns) {
  if (!has(record, "\n")) return false;
  while (!record.empty()) {
    const size_t cells = 1 + std::ranges::count(cut_token(record, "\n"), delimiter);
    if (cells == 1 || (columns != 0 && cells != columns)) return false;
  }
  return true;
}

}  // namespace bitsieve
