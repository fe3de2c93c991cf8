#include "input/rows.h"

#include <algorithm>

#include "base/message.h"
#include "input/fields.h"
#include "keys/ascii.h"
#include "keys/integer.h"

namespace bitsieve {
namespace {

constexpr Fault kOtherOrder =
    "is a header with other columns, or in another order; give each file by itself";

}  // namespace

size_t Rows::scan(std::string_view text, size_t lines, const Dialect& dialect, u32* ends) {
  text_ = text;
  dialect_ = &dialect;
  syntax_ = dialect.syntax();
  header_ = dialect.zeek_fields.empty() ? trim(dialect.header) : "";
  scan_.scan(text, syntax_);
  if (scan_.cell_ends().size() > TableScan::kMostCells)
    fail(ErrorCode::bad_key, dialect.name, "a record has millions of cells; check <delimiter>");
  const size_t records = scan_.record_ends().size();
  for (size_t i = 0; i < records; ++i) ends[i] = scan_.cell_ends()[scan_.record_ends()[i]];
  // Many writers of tab-separated files know nothing of quotes.
  doubts_quotes_ = records != lines && !dialect.quotes && syntax_.delimiter == '\t';
  return records;
}

void Rows::clear() {
  unquoted_.clear();
  unquoted_.reserve(text_.size());
}

// From the start of one cell to the end of another.
std::string_view Rows::stretch(size_t from, size_t to) const {
  const std::span<const u32> ends = scan_.cell_ends();
  const size_t start = from == 0 ? 0 : ends[from - 1] + 1;
  const std::string_view cells(text_.data() + start, ends[to] - start);
  return cells.ends_with('\r') ? cells.substr(0, cells.size() - 1) : cells;
}

bool Rows::is_empty(std::string_view cells) const {
  return std::ranges::all_of(trim(cells), [this](char c) {
    return c == syntax_.delimiter || c == '"' || is_ascii_space(c);
  });
}

// A quote that was left open is closed by the next one, and takes in all the cells between.
[[gnu::noinline]] bool Rows::has_broken_quote(size_t from, size_t to) const {
  const std::span<const u32> ends = scan_.cell_ends();
  const std::span<const u32> stragglers = scan_.stragglers();
  auto next = std::ranges::lower_bound(stragglers, from == 0 ? 0 : ends[from - 1]);
  for (; next != stragglers.end() && *next < ends[to]; ++next) {
    const size_t cell = std::ranges::lower_bound(ends, *next) - ends.begin();
    const std::string_view whole = trim(stretch(cell, cell));
    if (whole.end() <= &text_[*next]) continue;
    if (has_any_of(whole, std::string{'\n', '\r', syntax_.delimiter}) ||
        (!dialect_->quotes && text_.substr(0, *next).ends_with("\\\"")))
      return true;
  }
  return false;
}

// A whole row that starts like a comment is data under a header, such as "#1,192.0.2.7".
[[gnu::noinline]] Fault Rows::check_remark(std::string_view row, size_t cells) const {
  const Dialect& dialect = *dialect_;
  if (!dialect.zeek_fields.empty()) {
    if (!row.starts_with('#')) return nullptr;
    return row.starts_with("#fields\t") && trim(row) != dialect.zeek_fields ? kOtherOrder : kNoKey;
  }
  const bool is_short = cells < std::max<size_t>(dialect.columns, dialect.fields.front().first);
  if (row.starts_with('('))
    return is_short && (row.ends_with(" rows)") || row.ends_with(" row)")) ? kNoKey : nullptr;
  if (row.front() == syntax_.delimiter) return nullptr;
  const bool commented = is_comment(row, rule_, dialect);
  return (is_short && (commented || row.starts_with('#'))) || (commented && dialect.header.empty())
             ? kNoKey
             : nullptr;
}

// Joined files repeat the header, perhaps after a byte-order mark. With one column and no mark, it
// cannot be told from a key.
[[gnu::noinline]] Fault Rows::check_header(std::string_view row, size_t from) const {
  if (dialect_->columns == 1 && !row.starts_with(kMark)) return nullptr;
  if (trim(row) == header_) return kNoKey;
  return has(header_, trim(stretch(from, from))) && std::ranges::is_permutation(trim(row), header_)
             ? kOtherOrder
             : nullptr;
}

Fault Rows::check(size_t record) const {
  const size_t from = first_cell(record);
  const size_t to = scan_.record_ends()[record];
  const size_t columns = dialect_->columns;
  const std::string_view row = stretch(from, to);
  if (!scan_.stragglers().empty() && has_broken_quote(from, to)) [[unlikely]]
    return broken_quotes(row);
  if (doubts_quotes_ && is_rows_without_quotes(row, '\t', columns)) [[unlikely]]
    return "is several rows with <quotes none>, and one with <quotes csv>; give one of the two";
  if (!row.empty() && row.front() != '"' && (row.front() <= '(' || row.front() == ';'))
      [[unlikely]] {
    if (const Fault fault = check_remark(row, to - from + 1)) return fault;
  }
  if (columns != 0 && to - from >= columns && !is_empty(stretch(from + columns, to))) [[unlikely]] {
    return has(row, "\\\"") && !dialect_->quotes
               ? broken_quotes(row)
               : "has more cells than the table has columns; quote a cell that holds the delimiter";
  }
  return row.size() - header_.size() <= kMark.size() && !header_.empty() ? check_header(row, from)
                                                                         : nullptr;
}

Fault Rows::cut(size_t record, unsigned field, std::string_view& cell) {
  const size_t from = first_cell(record);
  const size_t to = scan_.record_ends()[record];
  if (from + field - 1 > to) return is_empty(stretch(from, to)) ? kNoKey : kNoField;
  cell = stretch(from + field - 1, from + field - 1);
  if (!is_tight(cell) || cell.front() == '"') {
    if (const Fault fault = unquote(cell, syntax_.quotes, unquoted_)) return fault;
  }
  if (cell.empty()) return is_empty(stretch(from, to)) ? kNoKey : nullptr;
  if (!dialect_->zeek_fields.empty()) return cell == "-" || cell == "(empty)" ? kNoKey : nullptr;
  if (rule_ == KeyRule::bytes) return nullptr;
  // A formula is how an export keeps a spreadsheet from dropping an id's zeros.
  if (cell.starts_with("=\"") && cell.size() > 2 && cell.ends_with('"')) [[unlikely]]
    cell = cell.substr(2, cell.size() - 3);
  return has_lost_digits(cell) ? kLostDigits : nullptr;
}

[[gnu::flatten]] void Rows::cut_all(size_t first, std::span<std::string_view> cells,
                                    std::vector<Skip>& refused) {
  const unsigned field = dialect_->fields.front().first;
  for (u32 i = 0; i < cells.size(); ++i) {
    Fault fault = check(first + i);
    if (fault == nullptr) fault = cut(first + i, field, cells[i]);
    if (fault == nullptr) [[likely]]
      continue;
    refused.push_back({i, fault});
    cells[i] = {};
  }
}

}  // namespace bitsieve
