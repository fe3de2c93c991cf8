// CSV and its relatives.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"
#include "keys/fault.h"
#include "os/buffer.h"

namespace bitsieve {

// Finds the cells of text that starts at a record. A quote opens a quoted cell only at the start
// of a cell, so the one in `5" disk` is just a character.
class TableScan {
 public:
  // More than a chunk's records of any ordinary width can have. The scan stops beyond it.
  static constexpr size_t kMostCells = 5 << 20;

  // The text must be followed by kTextPadding readable bytes.
  // Returns how many bytes are whole records. Without `find_cells`, that is all it finds.
  size_t scan(std::string_view text, char delimiter, bool bare_cr_ends = true,
              bool find_cells = true);

  // Offsets of the bytes that end cells: delimiters and line ends outside quotes.
  std::span<const u32> cell_ends() const { return {cell_ends_.data<u32>(), cells_}; }
  // For each whole record, the index in cell_ends() of its last cell.
  std::span<const u32> record_ends() const { return {record_ends_.data<u32>(), records_}; }

  // Offsets of text that follows a closing quote within its cell, which valid CSV never has.
  std::span<const u32> stragglers() const { return stragglers_; }

 private:
  std::vector<u32> stragglers_;
  std::vector<u64> masks_;
  Buffer cell_ends_;
  Buffer record_ends_;
  size_t cells_ = 0;
  size_t records_ = 0;
};

// Removes a cell's quotes. If it has doubled quotes, the result is appended to `scratch`, which
// must have the capacity for it.
Fault unquote(std::string_view& cell, std::string& scratch);

struct TableLayout {
  char delimiter = ',';
  unsigned field = 1;
  size_t columns = 0;  // A record with more cells that are not empty is bad. 0: any number.
  size_t header_start = 0;
  size_t header_end = 0;  // The data starts here.
};

// These look at the start of a file, and throw messages that lack its name.

// Nothing if no row has the name.
std::optional<TableLayout> find_column(std::string_view start, std::string_view name,
                                       std::optional<char> delimiter);
// The delimiter that gives the most rows the same number of cells, if any row has several.
std::optional<char> find_delimiter(std::string_view start, bool must_be_sure);
// The number of cells in the first row that has several that are not empty, or 0.
size_t header_width(std::string_view start, char delimiter);
// The cells of the row that is most likely the header, for a message.
std::string likely_columns(std::string_view start);

}  // namespace bitsieve
