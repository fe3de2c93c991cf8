#include "input/survey.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/message.h"
#include "input/sample.h"
#include "keys/address.h"
#include "keys/ascii.h"
#include "keys/digest.h"
#include "keys/email.h"
#include "keys/name_line.h"
#include "keys/unicode.h"

namespace bitsieve {
namespace {

// Of two that fit as well, the first is the likelier.
constexpr std::array kDelimiters = {'\t', ',', ';'};
constexpr size_t kRowsExamined = 100;

std::span<const char> candidates(const std::optional<char>& delimiter) {
  return delimiter ? std::span<const char>(&*delimiter, 1) : kDelimiters;
}

bool is_comment_row(const Row& row) {
  const std::string& first = row.cells.front();
  return first.size() > 1 ? first.starts_with('#') : first == "#" && row.cells.size() == 1;
}

// Without case, and with any run of white space as one space: headers get wrapped.
std::string column_key(std::string_view name) {
  // A header may be written as a comment.
  if (const size_t start = name.find_first_not_of("#%"); start != kNowhere)
    name.remove_prefix(start);
  std::string scratch;
  compose(name, true, scratch);
  std::string key;
  for (const char c : trim(name)) {
    if (!is_ascii_space(c) || !key.ends_with(' ')) key += is_ascii_space(c) ? ' ' : c;
  }
  return key;
}

bool is_data(std::string_view cell) {
  return !cell.empty() &&
         (is_digit(cell.front()) || cell.front() == '=' || is_typed(cell) || is_url(cell));
}

// As in a sentence or in a URL, and not as between cells.
bool is_punctuation(std::string_view line, const Row& row, char delimiter) {
  if (delimiter == '\t' || line.starts_with('"')) return false;
  if (is_url(line) && !has_any_of(trim(line), " \t\"")) return true;
  for (size_t at = line.find(delimiter); at != kNowhere; at = line.find(delimiter, at + 1)) {
    if (!is_ascii_space(line[at + 1])) return false;
  }
  return std::ranges::none_of(row.cells, is_typed);
}

// Returns how many rows have the most common number of cells, or 0 if they are no table.
size_t keep_table(std::string_view text, Table& table) {
  std::erase_if(table.rows,
                [](const Row& row) { return row.filled() == 0 || is_comment_row(row); });
  const auto first =
      std::ranges::find_if(table.rows, [](const Row& row) { return row.filled() > 1; });
  const size_t titles = first - table.rows.begin();
  table.rows.erase(table.rows.begin(), first);
  std::map<size_t, size_t> rows_by_width;
  size_t agreeing = 0;
  size_t split = 0;
  size_t prose = 0;
  for (const Row& row : table.rows) {
    if (row.cells.size() == 1) continue;
    ++split;
    prose +=
        is_punctuation(text.substr(row.start, row.end - row.start), row, table.delimiter) ? 1 : 0;
    agreeing = std::max(agreeing, ++rows_by_width[row.cells.size()]);
  }
  const size_t strays = table.rows.size() - split;
  // One footer may follow a header and a row.
  const bool most = strays <= table.rows.size() / 5 + (agreeing > 1 && titles == 0 ? 1 : 0);
  const bool headed = !table.rows.empty() && table.has_header();
  return most && titles <= (headed ? 10 + split : split / 2) &&
                 (2 * prose <= split || (prose < split && headed))
             ? agreeing
             : 0;
}

// From 1; 0 if there is none.
unsigned column_of(const Row& row, std::string_view name, bool& twice) {
  const auto is_wanted = [wanted = column_key(name)](const std::string& cell) {
    return column_key(cell) == wanted;
  };
  const auto found = std::ranges::find_if(row.cells, is_wanted);
  if (found == row.cells.end()) return 0;
  twice |= std::ranges::count_if(row.cells, is_wanted) > 1;
  return found - row.cells.begin() + 1;
}

// Empty unless it has them all.
std::vector<Field> fields_in(const Row& row, std::span<const std::string> names, bool& twice) {
  std::vector<Field> fields;
  for (const std::string_view name : names) {
    Field field{column_of(row, name, twice)};
    if (const size_t dots = name.find(".."); field.first == 0 && dots != kNowhere) {
      field = {column_of(row, name.substr(0, dots), twice),
               column_of(row, name.substr(dots + 2), twice)};
      if (field.last == 0) return {};
    }
    if (field.first == 0) return {};
    fields.push_back(field);
  }
  return fields;
}

// Without the cell that names the row.
std::optional<Row> zeek_row(std::string_view text, std::string_view name) {
  if (!text.starts_with("#separator ") && !text.starts_with("#fields\t")) return std::nullopt;
  std::optional<Row> found;
  for (Row& row : first_rows(text, {'\t', Quotes::none})) {
    if (!is_comment_row(row)) break;
    if (found) found->end = row.end;
    if (found || row.cells.front() != name) continue;
    row.cells.erase(row.cells.begin());
    found = std::move(row);
  }
  return found;
}

}  // namespace

size_t Row::filled() const {
  return std::ranges::count_if(cells, [](const auto& cell) { return !cell.empty(); });
}

std::vector<Row> first_rows(std::string_view text, TableSyntax syntax) {
  TableScan scan;
  scan.scan(text, syntax);
  std::vector<Row> rows;
  size_t at = 0;
  size_t cell = 0;
  size_t counted = 0;
  for (const u32 last : scan.record_ends()) {
    Row& row = rows.emplace_back(Row{at, scan.cell_ends()[last] + size_t{1}, {}});
    for (; cell <= last; at = scan.cell_ends()[cell++] + 1) {
      std::string_view content = text.substr(at, scan.cell_ends()[cell] - at);
      std::string scratch;
      scratch.reserve(content.size());
      unquote(content, syntax.quotes, scratch);
      row.cells.emplace_back(trim(content));
    }
    if (!is_comment_row(row) && ++counted == kRowsExamined) break;
  }
  return rows;
}

bool is_typed(std::string_view cell) {
  std::string_view bare = cell;
  return is_digest(cell) || is_address(cell) ||
         (has(cell, "@") && find_email(bare) == nullptr && has(bare.substr(bare.find('@')), "."));
}

bool Table::may_have_header() const {
  return std::ranges::none_of(rows.front().cells, is_data);
}

bool Table::has_header() const {
  return may_have_header() && std::ranges::any_of(rows, [](const Row& row) {
           return std::ranges::any_of(row.cells, is_data);
         });
}

bool Table::all_in(size_t column, bool (*test)(std::string_view)) const {
  size_t filled = 0;
  size_t passed = 0;
  for (const Row& row : std::span(rows).subspan(rows.size() > 1 && may_have_header() ? 1 : 0)) {
    if (column >= row.cells.size() || row.cells[column].empty()) continue;
    ++filled;
    passed += test(row.cells[column]) ? 1 : 0;
  }
  return passed != 0 && passed >= filled - filled / 10;
}

std::optional<Table> survey_table(std::string_view text, std::optional<char> delimiter,
                                  std::optional<Quotes> quotes) {
  std::optional<Table> best;
  size_t most = 0;
  for (const char candidate : candidates(delimiter)) {
    if (text.find(candidate) == kNowhere) continue;
    // A stray quote must not hide the rows after it.
    for (const Quotes way : {quotes.value_or(Quotes::csv), Quotes::none}) {
      if (way == Quotes::none && candidate != '\t' && quotes != Quotes::none) break;
      Table table{candidate, first_rows(text, {candidate, way})};
      const size_t agreeing = keep_table(text, table);
      if (best && agreeing == most && best->delimiter != candidate && best->delimiter != '\t')
        best->is_tied = true;
      if (agreeing > most) best = std::move(table);
      most = std::max(most, agreeing);
      if (agreeing > 1) break;
    }
  }
  return best;
}

bool is_quoted_column(std::string_view text) {
  if (!has(text, "\"")) return false;
  const std::vector<Line> lines = first_lines(text);
  size_t quoted = 0;
  bool needed = false;
  for (const Line& line : lines) {
    std::string scratch;
    scratch.reserve(line.text.size());
    std::string_view cell = line.text;
    if (unquote(cell, Quotes::csv, scratch) != nullptr) return false;
    const bool has_quotes = cell.size() != line.text.size();
    if (!has_quotes && has(cell, ",")) return false;
    quoted += has_quotes ? 1 : 0;
    needed |= has(cell, ",");
  }
  return needed || (quoted != 0 && 2 * quoted >= lines.size());
}

std::optional<TableHeader> find_header(std::string_view text, std::span<const std::string> names,
                                       std::optional<char> delimiter, Quotes quotes) {
  std::optional<TableHeader> best;
  std::tuple<bool, i64, size_t, bool> best_rank;
  bool twice = false;
  const std::optional<Row> zeek = find_zeek_fields(text);
  if (zeek) delimiter = '\t';
  for (const char candidate : candidates(delimiter)) {
    for (const Row& row : zeek ? std::vector{*zeek} : first_rows(text, {candidate, quotes})) {
      bool repeats = false;
      std::vector<Field> fields = fields_in(row, names, repeats);
      // A title may be the column's name too, but it stands alone in its row.
      const std::tuple rank(row.filled() > 1, -static_cast<i64>(row.start), row.cells.size(),
                            candidate == ',');
      if (fields.empty() || (best && rank <= best_rank)) continue;
      best_rank = rank;
      best = {candidate, row, std::move(fields)};
      twice = repeats;
    }
  }
  if (twice)
    fail(ErrorCode::bad_key, "two columns are named {}; pick one with <field>",
         quote(names.front()));
  return best;
}

std::optional<Row> find_zeek_fields(std::string_view text) {
  return zeek_row(text, "#fields");
}

std::vector<unsigned> find_zeek_lists(std::string_view text) {
  std::vector<unsigned> lists;
  unsigned column = 0;
  const Row types = zeek_row(text, "#types").value_or(Row{});
  for (const std::string& type : types.cells) {
    ++column;
    if (type.ends_with(']')) lists.push_back(column);
  }
  return lists;
}

}  // namespace bitsieve
