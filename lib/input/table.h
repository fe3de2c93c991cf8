// CSV and its relatives.
#pragma once

#include <bitsieve/input.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"
#include "keys/fault.h"
#include "os/buffer.h"

namespace bitsieve {

struct TableSyntax {
  char delimiter = ',';
  Quotes quotes = Quotes::csv;
  bool bare_cr_ends = true;
};

// Finds the cells of text that starts at a record. A quote opens a quoted cell only at the start
// of a cell, so the one in `5" disk` is just a character.
class TableScan {
 public:
  // More than a chunk's records of any ordinary width can have. The scan stops beyond it.
  static constexpr size_t kMostCells = 5 << 20;

  // The text must be followed by kTextPadding readable bytes.
  // Returns how many bytes are whole records. Without `find_cells`, that is all it finds.
  size_t scan(std::string_view text, TableSyntax syntax, bool find_cells = true);

  // The end of a record in text from the middle of a table, if that is one whether or not the text
  // starts within quotes. Else 0. It changes the text, which is padded likewise.
  size_t find_sure_end(std::span<char> text, TableSyntax syntax);

  // Offsets of the bytes that end cells: delimiters and line ends outside quotes.
  std::span<const u32> cell_ends() const { return {cell_ends_.data<u32>(), cells_}; }
  // For each whole record, the index in cell_ends() of its last cell.
  std::span<const u32> record_ends() const { return {record_ends_.data<u32>(), records_}; }

  // Offsets of text that follows a closing quote within its cell, which valid CSV never has.
  std::span<const u32> stragglers() const { return stragglers_; }

 private:
  void list_cells(std::string_view text, size_t start, std::span<const u64> ends, char delimiter);

  std::vector<u32> stragglers_;
  std::vector<u64> masks_;
  Buffer cell_ends_;
  Buffer record_ends_;
  size_t cells_ = 0;
  size_t records_ = 0;
};

// Removes a cell's quotes. If it has escapes, the result is appended to `scratch`, which must have
// the capacity for it.
Fault unquote(std::string_view& cell, Quotes quotes, std::string& scratch);

// What is wrong with text whose quotes do not pair up, and the option that would read it.
Fault broken_quotes(std::string_view text);

// Whether a record with line ends in it is as good a table if its quotes are only characters.
bool is_rows_without_quotes(std::string_view record, char delimiter, size_t columns);

}  // namespace bitsieve
