#include "input/dialect.h"

#include <algorithm>
#include <utility>

#include "base/message.h"
#include "input/table.h"
#include "keys/unicode.h"

namespace bitsieve {
namespace {

// A header must come within this much of a file's start.
constexpr size_t kMostExamined = kMiB;

bool is_one_of(std::optional<char> c, std::string_view set) {
  return c && set.find(*c) != std::string_view::npos;
}

// In lower case, and from under that of an archive.
std::string extension_of(fs::path name) {
  std::error_code unknown;
  if (name == kStandardInput) name = fs::read_symlink("/proc/self/fd/0", unknown);
  for (;;) {
    std::string extension = name.extension();
    std::ranges::transform(extension, extension.begin(), [](char c) { return c | 0x20; });
    if (extension != ".gz" && extension != ".zst" && extension != ".xz") return extension;
    name = name.stem();
  }
}

// The start of a text, as the table scanner needs it.
class Sample {
 public:
  explicit Sample(Lookahead& text) : source_(text) {}

  // Reads what comes without a pause, and at least something. False if there is no more to see.
  bool extend() {
    if (ended_ || source_.held().size() >= kMostExamined) return false;
    const size_t enough = 2 * source_.held().size() + 32 * kKiB;
    // What is held already may be all that a co-process sends before it waits for an answer.
    bool must_wait = !copy_.empty() || source_.held().empty();
    while (!ended_ && source_.held().size() < enough &&
           (std::exchange(must_wait, false) || source_.source().ready(0))) {
      ended_ = !source_.fill(32 * kKiB);
    }
    copy_ = source_.held();
    if (ended_ && !copy_.ends_with('\n')) copy_ += '\n';
    if (copy_.ends_with('\r')) copy_.pop_back();  // It may be half of a CRLF.
    copy_.append(kTextPadding, '\0');
    return true;
  }

  std::string_view text() const { return {copy_.data(), copy_.size() - kTextPadding}; }

 private:
  Lookahead& source_;
  std::string copy_;
  bool ended_ = false;
};

u64 count_lines(std::string_view text) {
  std::vector<u32> ends(text.size() + kTextPadding);
  return kernels().find_lines(text, LineEnds::lf_or_cr, ends.data()).lines;
}

void read_header(const Input& input, const std::string& column, Lookahead& text, Dialect& dialect) {
  Sample sample(text);
  std::optional<TableLayout> table;
  while (!table && sample.extend()) table = find_column(sample.text(), column, input.delimiter);
  if (!table) {
    if (trim(sample.text()).empty()) return;
    fail(ErrorCode::bad_key, "no column is named {}; the header seems to be {}", quote(column),
         likely_columns(sample.text()));
  }
  dialect.quoted = true;
  dialect.delimiter = table->delimiter;
  dialect.field = table->field;
  dialect.columns = table->columns;
  dialect.header =
      sample.text().substr(table->header_start, table->header_end - table->header_start);
  dialect.lines_before_data = count_lines(sample.text().substr(0, table->header_end));
  text.consume(std::min(table->header_end, text.held().size()));
}

void examine_table(const Input& input, bool tabs, Lookahead& text, Dialect& dialect) {
  Sample sample(text);
  sample.extend();
  dialect.quoted = true;
  if (input.field) {
    if (!dialect.delimiter) {
      dialect.delimiter = tabs ? '\t' : find_delimiter(sample.text(), true).value_or(',');
    }
    // A cell with an unquoted delimiter would move every later field.
    if (dialect.field > 1) dialect.columns = header_width(sample.text(), *dialect.delimiter);
    return;
  }
  if (find_delimiter(sample.text(), false)) {
    fail(ErrorCode::bad_key,
         "this is a table, and its whole rows would match no key; pick one of {} with <column "
         "NAME> or <field N> (<field 0> takes whole lines)",
         likely_columns(sample.text()));
  }
  dialect.delimiter = tabs ? '\t' : ',';
  dialect.field = 1;
  dialect.columns = 1;
}

}  // namespace

void check_options(const Input& input) {
  require(!(input.field && input.column), "give <field> or <column>, not both");
  require(!input.delimiter || input.field || input.column, "<delimiter> needs <field> or <column>");
  require(!(input.column && input.nul_terminated),
          "<column> reads a table of lines, so not with <null>");
  require(!input.column || !trim(*input.column).empty(), "<column> needs a name");
  require(!is_one_of(input.delimiter, "\n\r"), "a line end cannot be the <delimiter>");
  require(!(input.column && input.delimiter == '"'), "a quote cannot be a table's <delimiter>");
}

Dialect line_dialect(const Input& input, KeyRule rule, const fs::path& name) {
  return {.name = name,
          .ends = input.nul_terminated     ? LineEnds::nul
                  : rule == KeyRule::bytes ? LineEnds::lf
                                           : LineEnds::lf_or_cr,
          .field = input.field.value_or(0),
          .delimiter = input.delimiter};
}

Dialect read_dialect(const Input& input, KeyRule rule, const fs::path& name, Lookahead& text) {
  Dialect dialect = line_dialect(input, rule, name);
  const bool whole_lines =
      input.field ? *input.field == 0 : !input.column && rule == KeyRule::bytes;
  if (input.nul_terminated || whole_lines || input.delimiter == '"') return dialect;
  const std::string extension = extension_of(name);
  try {
    if (input.column) {
      read_header(input, *input.column, text, dialect);
    } else if (extension == ".csv" || extension == ".tsv") {
      examine_table(input, extension == ".tsv", text, dialect);
    } else {
      // These delimiters mean a table, also from a pipe.
      dialect.quoted = is_one_of(input.delimiter, ",;\t");
    }
  } catch (const Error& error) {
    throw error.about(name);
  }
  return dialect;
}

}  // namespace bitsieve
