// How the records of one input are laid out.
#pragma once

#include <bitsieve/input.h>
#include <bitsieve/types.h>

#include <optional>
#include <string>

#include "input/reading.h"
#include "input/stream.h"
#include "input/table.h"
#include "simd/kernels.h"

namespace bitsieve {

enum class Form { lines, table, json_lines, json_documents };

struct Dialect {
  fs::path name;
  LineEnds ends = LineEnds::lf_or_cr;
  Form form = Form::lines;
  std::vector<Field> fields = {};  // Where the keys are. Without these or paths, the whole record.
  std::vector<std::string> paths = {};
  std::optional<char> delimiter = {};
  bool has_comments = false;  // Lines such as "# note" have no fields.
  bool is_adblock = false;
  bool is_watched = false;   // Any record may show that it needs another key rule.
  bool is_unjudged = false;  // Too little had come for the guard.

  // Of a table.
  std::optional<Quotes> quotes = {};  // Nothing: CSV's, unless a row says otherwise.
  size_t columns = 0;       // A record with more cells that are not empty is bad. 0: any number.
  std::string header = {};  // With its line end.
  u64 lines_before_data = 0;
  std::string zeek_fields = {};      // That line of a Zeek log.
  std::vector<unsigned> lists = {};  // The columns whose cells have several keys.

  char terminator() const { return ends == LineEnds::nul ? '\0' : '\n'; }
  TableSyntax syntax() const {
    return {delimiter.value_or(','), quotes.value_or(Quotes::csv), ends == LineEnds::lf_or_cr};
  }
  // Each record has one place for a key.
  bool has_one_cell() const {
    return paths.empty() && lists.empty() && !is_adblock &&
           (fields.empty() || (fields.size() == 1 && fields.front().last == 0));
  }
};

// Throws if the options contradict each other.
void check_options(const Input& input, const Reading& reading);
// Whether the options say that it is text, whatever the key rule.
bool names_a_part(const Input& input);

// The dialect of whole lines.
Dialect line_dialect(const Input& input, KeyRule rule, const fs::path& name);

// Decides by the options and the start of the text, and consumes all up to the data.
Dialect read_dialect(const Input& input, const Reading& reading, const fs::path& name,
                     Lookahead& text);

}  // namespace bitsieve
