#include "input/table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "base/message.h"
#include "keys/unicode.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

constexpr std::array kDelimiters = {',', ';', '\t'};
constexpr size_t kRowsExamined = 100;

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

struct Row {
  size_t start;
  size_t end;
  std::vector<std::string> cells;

  size_t filled() const {
    return std::ranges::count_if(cells, [](const auto& cell) { return !cell.empty(); });
  }
};

std::vector<Row> first_rows(std::string_view text, char delimiter) {
  TableScan scan;
  scan.scan(text, delimiter);
  std::vector<Row> rows;
  size_t at = 0;
  size_t cell = 0;
  for (const u32 last :
       scan.record_ends().first(std::min(scan.record_ends().size(), kRowsExamined))) {
    Row row{at, scan.cell_ends()[last] + size_t{1}, {}};
    for (; cell <= last; at = scan.cell_ends()[cell++] + 1) {
      std::string_view content = text.substr(at, scan.cell_ends()[cell] - at);
      std::string scratch;
      scratch.reserve(content.size());
      unquote(content, scratch);
      row.cells.emplace_back(trim(content));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

// Without case, and with any run of white space as one space: headers get wrapped.
std::string column_key(std::string_view name) {
  if (name.size() > 1 && name.starts_with('#'))
    name.remove_prefix(1);  // A header may be written as a comment.
  std::string scratch;
  compose(name, true, scratch);
  std::string key;
  for (const char c : trim(name)) {
    if (!is_ascii_space(c) || !key.ends_with(' ')) key += is_ascii_space(c) ? ' ' : c;
  }
  return key;
}

}  // namespace

size_t TableScan::scan(std::string_view text, char delimiter, bool bare_cr_ends, bool find_cells) {
  const size_t blocks = ceil_div(text.size(), 64);
  constexpr size_t kTile = 1024;  // Of blocks. Each looks at the one after it too.
  masks_.resize(4 * (std::min(blocks, kTile) + 1));
  if (find_cells) {
    const size_t most = 4 * (std::min(text.size(), kMostCells) + 64);
    cell_ends_.reserve(most);
    record_ends_.reserve(most);
  }
  const std::array wanted = {'"', delimiter, '\n', '\r'};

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
    u64 quotes = mask[0];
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
    u32* const cell_ends = cell_ends_.data<u32>();
    u32* const record_ends = record_ends_.data<u32>();
    size_t cells = cells_;
    size_t records = records_;
    for (u64 ends = breaks & ~inside; ends != 0; ends &= ends - 1) {
      const unsigned bit = std::countr_zero(ends);
      record_ends[records] = cells;
      records += line_ends >> bit & 1;
      cell_ends[cells++] = 64 * block + bit;
    }
    cells_ = cells;
    records_ = records;
  }
  return whole;
}

Fault unquote(std::string_view& cell, std::string& scratch) {
  const std::string_view quoted = is_tight(cell) ? cell : trim(cell);
  if (!quoted.starts_with('"')) return nullptr;
  constexpr Fault kBroken = "has a stray quote; inside a quoted cell, a quote is written twice";
  if (quoted.size() < 2 || !quoted.ends_with('"')) return kBroken;
  const std::string_view inner = quoted.substr(1, quoted.size() - 2);
  if (inner.find('"') == std::string_view::npos) {
    cell = inner;
    return nullptr;
  }
  const size_t start = scratch.size();
  for (size_t i = 0; i < inner.size(); ++i) {
    scratch += inner[i];
    if (inner[i] == '"' && (++i == inner.size() || inner[i] != '"')) return kBroken;
  }
  cell = std::string_view(scratch).substr(start);
  return nullptr;
}

std::optional<TableLayout> find_column(std::string_view start, std::string_view name,
                                       std::optional<char> delimiter) {
  const std::string wanted = column_key(name);
  const auto is_wanted = [&](const std::string& cell) { return column_key(cell) == wanted; };
  std::optional<TableLayout> best;
  std::tuple<bool, i64, size_t> best_rank;
  bool twice = false;
  for (const char candidate : delimiter ? std::span<const char>(&*delimiter, 1) : kDelimiters) {
    for (const Row& row : first_rows(start, candidate)) {
      const auto found = std::ranges::find_if(row.cells, is_wanted);
      if (found == row.cells.end()) continue;
      // A title may be the column's name too, but it stands alone in its row.
      const std::tuple rank(row.filled() > 1, -static_cast<i64>(row.start), row.cells.size());
      if (best && rank <= best_rank) continue;
      best_rank = rank;
      best = {candidate, static_cast<unsigned>(found - row.cells.begin() + 1), row.cells.size(),
              row.start, row.end};
      twice = std::ranges::count_if(row.cells, is_wanted) > 1;
    }
  }
  if (twice)
    fail(ErrorCode::bad_key, "two columns are named {}; pick one with <field>", quote(name));
  return best;
}

std::optional<char> find_delimiter(std::string_view start, bool must_be_sure) {
  std::optional<char> best;
  size_t most = 0;
  bool tie = false;
  for (const char candidate : kDelimiters) {
    std::map<size_t, size_t> rows_by_width;
    size_t agreeing = 0;
    for (const Row& row : first_rows(start, candidate)) {
      if (row.cells.size() > 1) agreeing = std::max(agreeing, ++rows_by_width[row.cells.size()]);
    }
    if (agreeing == 0 || agreeing < most) continue;
    tie = agreeing == most;
    most = agreeing;
    best = candidate;
  }
  if (tie && must_be_sure) {
    fail(ErrorCode::bad_key, "more than one delimiter fits this table; name it with <delimiter>");
  }
  return best;
}

size_t header_width(std::string_view start, char delimiter) {
  for (const Row& row : first_rows(start, delimiter)) {
    if (row.filled() > 1) return row.cells.size();
  }
  return 0;
}

std::string likely_columns(std::string_view start) {
  const std::vector<Row> rows = first_rows(start, find_delimiter(start, false).value_or(','));
  auto header = std::ranges::find_if(rows, [](const Row& row) { return row.filled() > 1; });
  if (header == rows.end()) header = rows.begin();
  std::string names;
  for (size_t i = 0; header != rows.end() && i < std::min<size_t>(header->cells.size(), 12); ++i) {
    names += phrase("{}{}", i == 0 ? "" : ", ", quote(header->cells[i]));
  }
  return names;
}

}  // namespace bitsieve
