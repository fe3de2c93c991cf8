// The records of a chunk of a table, and their cells.
#pragma once

#include "input/dialect.h"

namespace bitsieve {

// For one thread.
class Rows {
 public:
  explicit Rows(KeyRule rule) : rule_(rule) {}

  // Writes the offset of each record's line end, and returns how many there are. The text, which
  // has so many lines, and the dialect outlive the calls below.
  size_t scan(std::string_view text, size_t lines, const Dialect& dialect, u32* ends);

  // Why a record has no cells to take, or null.
  Fault check(size_t record) const;
  // Of a record that has passed. The result lasts until clear().
  Fault cut(size_t record, unsigned field, std::string_view& cell);
  // Both for the dialect's one field, in a run of records. Those without it get an empty cell.
  void cut_all(size_t first, std::span<std::string_view> cells, std::vector<Skip>& refused);
  void clear();

 private:
  size_t first_cell(size_t record) const {
    return record == 0 ? 0 : scan_.record_ends()[record - 1] + 1;
  }
  std::string_view stretch(size_t from, size_t to) const;
  bool is_empty(std::string_view cells) const;
  bool has_broken_quote(size_t from, size_t to) const;
  Fault check_remark(std::string_view row, size_t cells) const;
  Fault check_header(std::string_view row, size_t from) const;

  KeyRule rule_;
  TableScan scan_;
  std::string_view text_;
  const Dialect* dialect_ = nullptr;
  TableSyntax syntax_;
  std::string_view header_;
  bool doubts_quotes_ = false;
  std::string unquoted_;
};

}  // namespace bitsieve
