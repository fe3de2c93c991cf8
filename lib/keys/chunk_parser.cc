#include "keys/chunk_parser.h"

#include <algorithm>
#include <bit>

#include "keys/address.h"
#include "keys/unicode.h"

namespace bitsieve {
namespace {

constexpr Fault kNoField = "has too few fields; check --field and --delimiter";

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

}  // namespace

void Batch::reject(size_t record_number, Fault fault, bool fatal) const {
  const std::string_view whole = record(record_number);
  const std::string_view cell = cells_[record_number];
  const bool inside = !cell.empty() && cell.data() >= whole.data() && cell.data() < whole.end();
  report_->bad.push_back({starts_[record_number], inside ? cell : trim_ascii(whole), fault, fatal});
}

ChunkParser::ChunkParser(const Design& design, bool take_ranges)
    : rule_(design.rule), keys_(design, take_ranges) {}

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
    if (rule_ == KeyRule::ip && is_comment(cells[i])) {
      refuse(i, kNoKey);
    } else if (!cut_field(cells[i], dialect)) {
      refuse(i, trim(cells[i]).empty() ? kNoKey : kNoField);
    }
  }
  return tight && dialect.field == 0;
}

void ChunkParser::cut_table(std::string_view text, size_t first, size_t count,
                            const Dialect& dialect) {
  const std::span<const u32> ends = table_.cell_ends();
  const std::span<const u32> records = table_.record_ends();
  const char delimiter = dialect.delimiter.value_or(',');
  const auto stretch = [&](size_t from_cell, size_t to_cell) {
    const size_t start = from_cell == 0 ? 0 : ends[from_cell - 1] + 1;
    const std::string_view cells(text.data() + start, ends[to_cell] - start);
    return cells.ends_with('\r') ? cells.substr(0, cells.size() - 1) : cells;
  };
  const std::string_view header = trim(dialect.header);
  unquoted_.clear();
  unquoted_.reserve(text.size());
  for (size_t i = 0; i < count; ++i) {
    const size_t from = first + i == 0 ? 0 : records[first + i - 1] + 1;
    const size_t to = records[first + i];
    const std::string_view row = stretch(from, to);
    const size_t wanted = from + dialect.field - 1;
    // Joined files repeat the header, perhaps after a byte-order mark.
    if ((row.size() - header.size() <= 3 && row.ends_with(header) && trim(row) == header) ||
        (rule_ == KeyRule::ip && row.starts_with('#'))) [[unlikely]] {
      refuse(i, kNoKey);
    } else if (wanted > to) [[unlikely]] {
      refuse(i, is_empty_row(row, delimiter) ? kNoKey : kNoField);
    } else if (dialect.columns != 0 && to - from >= dialect.columns &&
               !is_empty_row(stretch(from + dialect.columns, to), delimiter)) [[unlikely]] {
      refuse(i, "has more cells than the table has columns; quote a cell that holds the delimiter");
    } else {
      cells_[i] = stretch(wanted, wanted);
      const Fault fault = unquote(cells_[i], unquoted_);
      if (fault != nullptr) refuse(i, fault);
      if (fault == nullptr && cells_[i].empty() && is_empty_row(row, delimiter)) refuse(i, kNoKey);
    }
  }
}

void ChunkParser::parse(const Chunk& chunk, ChunkReport& report,
                        const std::function<void(const Batch&)>& take) {
  const std::string_view text = chunk.text();
  const Dialect& dialect = *chunk.dialect;
  if (starts_.size() > 16 * ChunkReader::kChunkBytes) starts_ = Buffer();
  starts_.reserve(4 * (text.size() + kTextPadding + 1));
  u32* const starts = starts_.data<u32>();
  const LineScan scan = kernels().find_lines(text, dialect.ends, starts + 1);
  report.lines = scan.lines;
  report.keys = 0;
  report.bad.clear();
  size_t records = scan.lines;
  if (dialect.quoted) {
    table_.scan(text, dialect.delimiter.value_or(','));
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
}

}  // namespace bitsieve
