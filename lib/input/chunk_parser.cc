#include "input/chunk_parser.h"

#include <algorithm>
#include <bit>

#include "base/message.h"
#include "keys/address.h"
#include "keys/unicode.h"

namespace bitsieve {
namespace {

constexpr Fault kNoField = "has too few fields; check <field> and <delimiter>";

bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

// The first blank from `at` on, or `end`. It reads up to 8 bytes beyond that.
const char* find_blank(const char* at, const char* end) {
  const auto low_bytes = [](const char* from) {
    const u64 word = load<u64>(from);
    return (word - kOnes * 0x21) & ~word & kOnes * 0x80;
  };
  while (at < end) {
    // Two words at once, since a branch on which of them holds the blank is hard to predict.
    const unsigned first = std::countr_zero(low_bytes(at)) / 8;
    const unsigned second = std::countr_zero(low_bytes(at + 8)) / 8;
    const unsigned length = first + (second & -(first / 8));
    at += length;
    if (length == 16) continue;
    if (at >= end || is_blank(*at)) break;
    ++at;
  }
  return std::min(at, end);
}

bool cut_field(std::string_view& line, const Dialect& dialect) {
  const char* at = line.data();
  const char* const end = at + line.size();
  for (unsigned field = 1;; ++field) {
    const char* stop = nullptr;
    if (dialect.delimiter) {
      stop = static_cast<const char*>(std::memchr(at, *dialect.delimiter, end - at));
      if (stop == nullptr) stop = end;
    } else {
      while (at < end && is_blank(*at)) ++at;
      if (at == end) return false;
      stop = find_blank(at, end);
    }
    if (field == dialect.field) {
      line = {at, stop};
      return true;
    }
    if (stop == end) return false;
    at = stop + 1;
  }
}

bool is_comment(std::string_view line) {
  if (!line.empty() && line.front() > ' ') return starts_comment(line.front());
  line = trim(line);
  return !line.empty() && starts_comment(line.front());
}

// Whether the text holds nothing but empty cells.
bool is_empty_row(std::string_view cells, char delimiter) {
  return std::ranges::all_of(
      trim(cells), [=](char c) { return c == delimiter || c == '"' || is_ascii_space(c); });
}

// A piece at a time, since the lines within one quoted cell can be any number.
LineScan count_lines(std::string_view text, LineEnds ends, u32* scratch) {
  LineScan total;
  while (!text.empty()) {
    size_t size = std::min(text.size(), ChunkReader::kChunkBytes);
    if (size < text.size() && text[size] == '\n') ++size;
    const LineScan scan = kernels().find_lines(text.substr(0, size), ends, scratch);
    total = {total.lines + scan.lines, total.plain && scan.plain};
    text.remove_prefix(size);
  }
  return total;
}

}  // namespace

void Batch::reject(size_t record_number, Fault fault, bool fatal) const {
  const std::string_view whole = record(record_number);
  const std::string_view cell = cells_[record_number];
  const bool inside = !cell.empty() && cell.data() >= whole.data() && cell.data() < whole.end();
  report_->bad.push_back({starts_[record_number], inside ? cell : trim_ascii(whole), fault,
                          fatal || fault == kTooFarApart});
}

ChunkParser::ChunkParser(const KeyScheme& scheme, bool take_ranges)
    : rule_(scheme.rule), keys_(scheme, take_ranges) {}

void ChunkParser::refuse(size_t item, Fault fault) {
  refused_.push_back({static_cast<u32>(item), fault});
  cells_[item] = {};
}

bool ChunkParser::cut_lines(const char* text, std::span<const u32> starts, const Dialect& dialect) {
  std::string_view* const cells = cells_.data();
  const size_t count = starts.size() - 1;
  const u32 crlf = dialect.ends == LineEnds::nul ? 0 : 1;
  bool tight = true;
  for (size_t i = 0; i < count; ++i) {
    cells[i] = {text + starts[i], starts[i + 1] - starts[i] - 1};
    if (is_tight(cells[i])) [[likely]]
      continue;
    if (cells[i].ends_with('\r')) cells[i].remove_suffix(crlf);
    tight = tight && is_tight(cells[i]);
  }
  for (size_t i = 0; dialect.field != 0 && i < count; ++i) {
    if (cells[i].starts_with(kMark) && rule_ != KeyRule::bytes)
      cells[i].remove_prefix(kMark.size());
    if (rule_ == KeyRule::ip && is_comment(cells[i])) {
      refuse(i, kNoKey);
    } else if (!cut_field(cells[i], dialect)) {
      refuse(i, trim(cells[i]).empty() ? kNoKey : kNoField);
    }
  }
  return tight && dialect.field == 0;
}

// From the start of one cell to the end of another.
std::string_view ChunkParser::stretch(std::string_view text, size_t from, size_t to) const {
  const std::span<const u32> ends = table_.cell_ends();
  const size_t start = from == 0 ? 0 : ends[from - 1] + 1;
  const std::string_view cells(text.data() + start, ends[to] - start);
  return cells.ends_with('\r') ? cells.substr(0, cells.size() - 1) : cells;
}

// A quote that was left open is closed by the next one, and takes in all the cells between.
bool ChunkParser::has_runaway_quote(std::string_view text, size_t from, size_t to,
                                    char delimiter) const {
  const std::span<const u32> ends = table_.cell_ends();
  const std::span<const u32> stragglers = table_.stragglers();
  auto next = std::ranges::lower_bound(stragglers, from == 0 ? 0 : ends[from - 1]);
  for (; next != stragglers.end() && *next < ends[to]; ++next) {
    const size_t cell = std::ranges::lower_bound(ends, *next) - ends.begin();
    const std::string_view whole = trim(stretch(text, cell, cell));
    if (whole.end() > &text[*next] &&
        whole.find_first_of(std::string{'\n', '\r', delimiter}) != std::string_view::npos)
      return true;
  }
  return false;
}

// The record has the cells `from` to `to`.
Fault ChunkParser::cut_cell(std::string_view text, size_t from, size_t to, const Dialect& dialect,
                            std::string_view& cell) {
  const char delimiter = dialect.delimiter.value_or(',');
  const std::string_view row = stretch(text, from, to);
  const size_t wanted = from + dialect.field - 1;
  if (!table_.stragglers().empty() && has_runaway_quote(text, from, to, delimiter)) [[unlikely]] {
    return "has a quote that is not closed where its cell ends";
  }
  // Under a header, a whole row that starts like a comment is data, such as "#1,192.0.2.7".
  if (rule_ == KeyRule::ip && is_comment(row) && row.front() != delimiter &&
      (dialect.header.empty() || to - from + 1 < dialect.columns)) {
    return kNoKey;
  }
  if (wanted > to) return is_empty_row(row, delimiter) ? kNoKey : kNoField;
  if (dialect.columns != 0 && to - from >= dialect.columns &&
      !is_empty_row(stretch(text, from + dialect.columns, to), delimiter)) [[unlikely]] {
    return "has more cells than the table has columns; quote a cell that holds the delimiter";
  }
  cell = stretch(text, wanted, wanted);
  // Joined files repeat the header, perhaps after a byte-order mark. With one column and no mark,
  // it cannot be told from a key.
  if (row.size() - header_.size() <= kMark.size() && !header_.empty() &&
      (dialect.columns > 1 || row.starts_with(kMark))) [[unlikely]] {
    if (trim(row) == header_) return kNoKey;
    if (header_.find(trim(cell)) != std::string_view::npos &&
        std::ranges::is_permutation(trim(row), header_)) {
      return "is in a header with the columns in another order; give each file by itself";
    }
  }
  if (const Fault fault = unquote(cell, unquoted_)) return fault;
  return cell.empty() && is_empty_row(row, delimiter) ? kNoKey : nullptr;
}

[[gnu::flatten]] void ChunkParser::cut_table(std::string_view text, size_t first, size_t count,
                                             const Dialect& dialect) {
  const std::span<const u32> records = table_.record_ends();
  header_ = trim(dialect.header);
  unquoted_.clear();
  unquoted_.reserve(text.size());
  for (size_t i = 0; i < count; ++i) {
    const size_t from = first + i == 0 ? 0 : records[first + i - 1] + 1;
    if (const Fault fault = cut_cell(text, from, records[first + i], dialect, cells_[i]))
      refuse(i, fault);
  }
}

void ChunkParser::parse(const Chunk& chunk, ChunkReport& report,
                        const std::function<void(const Batch&)>& take) {
  const std::string_view text = chunk.text();
  const Dialect& dialect = *chunk.dialect;
  if (starts_.size() > 16 * ChunkReader::kChunkBytes) starts_ = Buffer();
  starts_.reserve(4 * (text.size() + kTextPadding + 1));
  u32* const starts = starts_.data<u32>();
  const LineScan scan =
      (dialect.quoted ? count_lines : kernels().find_lines)(text, dialect.ends, starts + 1);
  report.lines = scan.lines;
  report.keys = 0;
  report.bad.clear();
  size_t records = scan.lines;
  if (dialect.quoted) {
    table_.scan(text, dialect.delimiter.value_or(','), dialect.ends == LineEnds::lf_or_cr);
    if (table_.cell_ends().size() > TableScan::kMostCells)
      fail(ErrorCode::bad_key, dialect.name, "a record has millions of cells; check <delimiter>");
    records = table_.record_ends().size();
    for (size_t i = 0; i < records; ++i)
      starts[i + 1] = table_.cell_ends()[table_.record_ends()[i]];
  }
  for (size_t i = 1; i <= records; ++i) ++starts[i];

  Batch batch;
  batch.text_ = text.data();
  batch.keys_ = &keys_;
  batch.report_ = &report;
  for (size_t first = 0; first < records; first += kBatchKeys) {
    const size_t count = std::min(kBatchKeys, records - first);
    if (cells_.size() < count) cells_.resize(count);
    refused_.clear();
    batch.starts_ = {starts + first, count + 1};
    batch.cells_ = {cells_.data(), count};
    Purity purity = scan.plain ? Purity::plain : Purity::unknown;
    if (dialect.quoted) {
      cut_table(text, first, count, dialect);
    } else if (cut_lines(text.data(), batch.starts_, dialect) && scan.plain) {
      purity = Purity::tight;
    }
    keys_.parse(batch.cells_, purity, refused_);
    for (const Skip& skip : keys_.skips()) {
      if (skip.fault != kNoKey) batch.reject(skip.item, skip.fault);
    }
    report.keys += keys_.view().size + keys_.ranges().size();
    take(batch);
  }
  if (!chunk.is_long()) return;
  keys_.release();
  std::string().swap(unquoted_);
  table_ = {};
}

}  // namespace bitsieve
