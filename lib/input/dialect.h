// How the records of one input are laid out.
#pragma once

#include <bitsieve/input.h>
#include <bitsieve/types.h>

#include <optional>
#include <string>

#include "input/stream.h"
#include "simd/kernels.h"

namespace bitsieve {

struct Dialect {
  fs::path name;
  LineEnds ends = LineEnds::lf_or_cr;
  unsigned field = 0;  // 0: the whole record.
  std::optional<char> delimiter = {};
  bool quoted = false;      // It is a table.
  size_t columns = 0;       // As in TableLayout.
  std::string header = {};  // The table's header record, with its line end.
  u64 lines_before_data = 0;

  char terminator() const { return ends == LineEnds::nul ? '\0' : '\n'; }
};

// Throws if the options contradict each other.
void check_options(const Input& input);

// The dialect of plain lines under these options.
Dialect line_dialect(const Input& input, KeyRule rule, const fs::path& name);

// Looks at the start of the text if it may be a table, and consumes all up to the data.
Dialect read_dialect(const Input& input, KeyRule rule, const fs::path& name, Lookahead& text);

}  // namespace bitsieve
