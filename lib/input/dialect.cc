#include "input/dialect.h"

#include <algorithm>
#include <utility>

#include "base/message.h"
#include "input/cures.h"
#include "input/guard.h"
#include "input/json.h"
#include "input/json_cutter.h"
#include "input/sample.h"
#include "input/survey.h"
#include "keys/ascii.h"
#include "keys/integer.h"
#include "keys/name_line.h"
#include "keys/unicode.h"

namespace bitsieve {
namespace {

bool is_one_of(std::optional<char> c, std::string_view set) {
  return c && set.find(*c) != kNowhere;
}

std::vector<Field> fields_of(const Input& input) {
  std::vector<Field> fields = input.fields;
  if (input.field) fields.insert(fields.begin(), {*input.field});
  return fields;
}

std::vector<std::string> columns_of(const Input& input) {
  std::vector<std::string> columns = input.columns;
  if (input.column) columns.insert(columns.begin(), *input.column);
  return columns;
}

u64 count_lines(std::string_view text) {
  std::vector<u32> ends(text.size() + kTextPadding);
  return kernels().find_lines(text, LineEnds::lf_or_cr, ends.data()).lines;
}

// A log's lines may each have a comma, but have blanks before it, and more of them.
bool splits_better_at_blanks(std::string_view text, const Table& table) {
  return table.delimiter != '\t' && std::ranges::all_of(table.rows, [&](const Row& row) {
           const std::string_view line = text.substr(row.start, row.end - row.start);
           return !line.starts_with('"') && line.find(' ') < line.find(table.delimiter) &&
                  (table.rows.size() == 1 ||
                   std::cmp_greater_equal(std::ranges::count(line, ' '), row.cells.size()));
         });
}

class Decision {
 public:
  Decision(const Input& input, const Reading& reading, Lookahead& text, Dialect& dialect)
      : input_(input),
        reading_(reading),
        source_(text),
        sample_(text, reading.is_prompt()),
        dialect_(dialect) {}

  void make() {
    const std::vector<std::string> columns = columns_of(input_);
    dialect_.quotes = input_.quotes;
    dialect_.is_watched = reading_.has_default_rule();
    // A list of exceptions need not have the form of the input, whose options it gets.
    const bool optional =
        reading_.purpose == Purpose::except && !diagnose(sample_.text(), reading_, false);
    if (!columns.empty() && read_header(columns, optional)) return;
    if (!optional && !input_.json_fields.empty()) return read_json();
    if (!optional && !fields_of(input_).empty()) return read_fields();
    read_lines();
  }

 private:
  // A pause after the first line may be a co-process's, or only a slow writer's.
  void await_second_line() {
    while (first_lines(sample_.text()).size() < 2 && sample_.linger()) continue;
  }

  void read_lines() {
    const KeyRule rule = reading_.scheme.rule;
    if (has_names(rule)) {
      std::string_view start = trim(sample_.text());
      const std::vector<Line> lines = first_lines(sample_.text());
      dialect_.is_adblock =
          cut_prefix(start, "[adblock") ||
          4 * static_cast<size_t>(std::ranges::count_if(lines, is_adblock_rule, &Line::text)) >
              lines.size() + 1;
      if (dialect_.is_adblock) return;
    }
    if (rule == KeyRule::bytes) return;
    const auto is_column = [&] { return is_quoted_column(sample_.text()); };
    const auto fault = [&] {
      return reading_.is_guarded() ? diagnose(sample_.text(), reading_, input_.skip_bad)
                                   : std::nullopt;
    };
    if (sample_.is_paused() && (is_column() || fault() || has_any_of(sample_.text(), ",;\t{[")))
      await_second_line();
    const size_t lines = first_lines(sample_.text()).size();
    dialect_.is_unjudged = reading_.is_guarded() && sample_.is_paused() && lines < 8;
    if (sample_.is_paused() && lines < 2) return;
    if (is_column()) {
      dialect_.form = Form::table;
      dialect_.fields = {{1}};
      dialect_.columns = 1;
      dialect_.is_unjudged = false;
      return;
    }
    if (const std::optional<Error> error = fault()) throw Error(*error);
    dialect_.is_watched |=
        reading_.is_guarded() && !sample_.is_paused() && is_numeric_list(sample_.text()) &&
        (rule == KeyRule::fold || (rule == KeyRule::text && !reading_.rule_is_named));
  }

  void read_json() {
    while (!has_any_of(trim_ascii(sample_.text()), "\r\n") && !sample_.text().ends_with('\n') &&
           sample_.extend())
      continue;
    for (const std::string& path : input_.json_fields) dialect_.paths.push_back(plain_path(path));
    const std::string_view text = trim(sample_.text());
    const std::string first(text.substr(0, text.find_first_of("\r\n")));
    const bool opens = first.starts_with('{') || first.starts_with('[');
    dialect_.form =
        opens && JsonCutter().next(first + '\n') == 0 ? Form::json_documents : Form::json_lines;
    dialect_.ends = LineEnds::lf_or_cr;
  }

  void read_fields() {
    dialect_.fields = fields_of(input_);
    dialect_.delimiter = input_.delimiter;
    if (input_.delimiter ? !is_one_of(input_.delimiter, ",;\t") && !input_.quotes
                         : !has_any_of(sample_.text(), ",;\t\"")) {
      dialect_.has_comments = starts_with_comments();
      return;
    }
    if (!input_.delimiter) await_second_line();
    if (const std::optional<Row> zeek = find_zeek_fields(sample_.text()))
      return take_header({'\t', *zeek, dialect_.fields});
    dialect_.has_comments = starts_with_comments();
    const std::optional<Table> table =
        survey_table(sample_.text(), input_.delimiter, input_.quotes);
    if (!input_.delimiter) {
      if (table ? splits_better_at_blanks(sample_.text(), *table)
                : !is_quoted_column(sample_.text()))
        return;
      if (table && table->is_tied)
        fail(ErrorCode::bad_key,
             "more than one delimiter fits this table; name it with <delimiter>");
      // Tabs that only line things up, or that mix with spaces, are blanks.
      if (table && table->delimiter == '\t' && is_aligned_by_tabs(*table)) return;
      dialect_.delimiter = table ? table->delimiter : ',';
    }
    dialect_.form = Form::table;
    // A cell with an unquoted delimiter would move every later field.
    const bool moves = std::ranges::any_of(
        dialect_.fields, [](Field field) { return std::max(field.first, field.last) > 1; });
    if (table && moves && input_.quotes != Quotes::none &&
        (!input_.delimiter || table->has_header()))
      dialect_.columns = table->width();
  }

  static bool is_aligned_by_tabs(const Table& table) {
    return table.rows.front().filled() != table.width() &&
           std::ranges::any_of(table.rows,
                               [&](const Row& row) { return row.cells.size() != table.width(); });
  }

  bool starts_with_comments() const {
    return reading_.scheme.rule != KeyRule::bytes && is_remark(trim(sample_.text()));
  }

  bool read_header(std::span<const std::string> names, bool optional) {
    std::optional<TableHeader> header;
    do {
      header =
          find_header(sample_.text(), names, input_.delimiter, input_.quotes.value_or(Quotes::csv));
    } while (!header && !optional && sample_.extend());
    if (!header && (optional || trim(sample_.text()).empty())) return false;
    if (!header) {
      const auto missing = std::ranges::find_if(names, [&](const std::string& name) {
        return !find_header(sample_.text(), {&name, 1}, input_.delimiter,
                            input_.quotes.value_or(Quotes::csv));
      });
      fail(ErrorCode::bad_key, "no column is named {}; {}",
           quote(missing != names.end() ? *missing : names.back()),
           column_choices(sample_.text(), reading_));
    }
    take_header(*header);
    return true;
  }

  void take_header(const TableHeader& header) {
    const std::string_view text = sample_.text();
    const Row& row = header.row;
    dialect_.form = Form::table;
    dialect_.delimiter = header.delimiter;
    dialect_.fields = header.fields;
    dialect_.columns = row.cells.size();
    dialect_.header = text.substr(row.start, row.end - row.start);
    dialect_.lines_before_data = count_lines(text.substr(0, row.end));
    if (find_zeek_fields(text)) {
      dialect_.zeek_fields = trim(dialect_.header.substr(0, dialect_.header.find('\n')));
      dialect_.header = text.substr(0, row.end);
      dialect_.quotes = Quotes::none;
      dialect_.lists = find_zeek_lists(text);
      std::erase_if(dialect_.lists, [&](unsigned list) {
        return std::ranges::count(header.fields, list, &Field::first) == 0;
      });
    } else {
      examine_rows(text.substr(row.end), header);
    }
    source_.consume(std::min(row.end, source_.held().size()));
  }

  void examine_rows(std::string_view text, const TableHeader& header) {
    Table table{header.delimiter, first_rows(text, dialect_.syntax())};
    // A line end in a cell, and no other way to read it, shows that the quotes are CSV's.
    if (!dialect_.quotes && header.delimiter == '\t' &&
        std::ranges::any_of(table.rows, [&](const Row& row) {
          const std::string_view record = text.substr(row.start, row.end - row.start - 1);
          return row.cells.size() == dialect_.columns && has(record, "\n") && has(record, "\"\"") &&
                 !is_rows_without_quotes(record, '\t', dialect_.columns);
        }))
      dialect_.quotes = Quotes::csv;
    const KeyRule rule = reading_.scheme.rule;
    if (!reading_.is_guarded() || reading_.rule_is_named ||
        (rule != KeyRule::text && rule != KeyRule::fold))
      return;
    table.rows.insert(table.rows.begin(), header.row);
    for (const Field field : header.fields) {
      if (!table.all_in(field.first - 1,
                        [](std::string_view cell) { return digits_before_zeros(cell) != 0; }))
        continue;
      fail(ErrorCode::bad_key,
           "the ids in the column {} were saved as floats, as in 123.0, and would never match as "
           "text; {}",
           quote(header.row.cells[field.first - 1]), rule_cure(reading_, KeyRule::integer));
    }
  }

  const Input& input_;
  const Reading& reading_;
  Lookahead& source_;
  Sample sample_;
  Dialect& dialect_;
};

}  // namespace

void check_options(const Input& input, const Reading& reading) {
  const std::vector<Field> fields = fields_of(input);
  const std::vector<std::string> columns = columns_of(input);
  const bool table = !fields.empty() || !columns.empty();
  require(fields.empty() || columns.empty(), "give <field> or <column>, not both");
  require(!table || input.json_fields.empty(), "<json-field> does not go with <field> or <column>");
  require(table || !input.delimiter, "<delimiter> needs <field> or <column>");
  require(table || !input.quotes, "<quotes> needs <field> or <column>");
  require(!input.nul_terminated || !names_a_part(input),
          "<column> and <json-field> read lines, so not with <null>");
  require(input.json_fields.size() <= kMostJsonFields, "<json-field> can be given {} times",
          kMostJsonFields);
  for (const std::string& column : columns) require(!trim(column).empty(), "<column> needs a name");
  for (const Field field : fields) {
    require(field.first != 0 || (fields.size() == 1 && field.last == 0),
            "<field 0> is the whole line, so it stands alone");
    require(
        field.last == 0 || reading.key_options().takes_ranges || reading.purpose == Purpose::except,
        "only an exact kind takes a range from two fields, and not for a lookup");
  }
  require(!is_one_of(input.delimiter, "\n\r"), "a line end cannot be the <delimiter>");
  require(columns.empty() || input.delimiter != '"', "a quote cannot be a table's <delimiter>");
}

bool names_a_part(const Input& input) {
  return input.column || !input.columns.empty() || !input.json_fields.empty();
}

Dialect line_dialect(const Input& input, KeyRule rule, const fs::path& name) {
  return {.name = name,
          .ends = input.nul_terminated     ? LineEnds::nul
                  : rule == KeyRule::bytes ? LineEnds::lf
                                           : LineEnds::lf_or_cr};
}

Dialect read_dialect(const Input& input, const Reading& reading, const fs::path& name,
                     Lookahead& text) {
  Dialect dialect = line_dialect(input, reading.scheme.rule, name);
  const std::vector<Field> fields = fields_of(input);
  if (!fields.empty() && fields.front().first == 0) return dialect;
  if (input.nul_terminated || input.delimiter == '"') {
    if (reading.purpose != Purpose::except) dialect.fields = fields;
    dialect.delimiter = input.delimiter;
    return dialect;
  }
  try {
    Decision(input, reading, text, dialect).make();
  } catch (const Error& error) {
    throw error.about(name);
  }
  const bool has_range =
      std::ranges::any_of(dialect.fields, [](Field field) { return field.last != 0; });
  require(!has_range || has_values(reading.scheme.rule),
          "a range from two columns needs <key ip> or <key int>");
  return dialect;
}

}  // namespace bitsieve
