// What the first rows of an input say of its being a table.
#pragma once

#include "input/table.h"

namespace bitsieve {

struct Row {
  size_t start;
  size_t end;
  std::vector<std::string> cells;  // Unquoted and trimmed.

  size_t filled() const;
};

// Up to a hundred, besides those that start like a comment. The text is padded as for TableScan.
std::vector<Row> first_rows(std::string_view text, TableSyntax syntax);

// An address or a digest, which no title or sentence is.
bool is_typed(std::string_view cell);

struct Table {
  char delimiter;
  std::vector<Row> rows;  // From the first with several cells, and without comments.
  bool is_tied = false;   // Another delimiter fits as well.

  size_t width() const { return rows.front().cells.size(); }
  // The first row may be a header, since none of its cells looks like data; or is surely one, since
  // a cell below it does.
  bool may_have_header() const;
  bool has_header() const;
  // Whether nearly all cells of a column, from 0, pass the test. A header does not count.
  bool all_in(size_t column, bool (*test)(std::string_view)) const;
};

// Nothing unless most rows have several cells. Names such as "Lind, Bo" and URLs are one cell.
std::optional<Table> survey_table(std::string_view text, std::optional<char> delimiter,
                                  std::optional<Quotes> quotes);

// Whether its lines are the cells of a table with one column, and have quotes for that reason.
bool is_quoted_column(std::string_view text);

struct TableHeader {
  char delimiter;
  Row row;
  std::vector<Field> fields;
};

// Finds the row that has all the names. Throws a message that lacks the file's name if one is there
// twice.
std::optional<TableHeader> find_header(std::string_view text, std::span<const std::string> names,
                                       std::optional<char> delimiter, Quotes quotes);

// The row that names the fields of a Zeek log, which ends where the data starts.
std::optional<Row> find_zeek_fields(std::string_view text);
// Which of its columns, from 1, hold sets or vectors.
std::vector<unsigned> find_zeek_lists(std::string_view text);

}  // namespace bitsieve
