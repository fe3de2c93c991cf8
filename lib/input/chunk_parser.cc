#include "input/chunk_parser.h"

#include <algorithm>

#include "input/fields.h"
#include "input/json_cutter.h"
#include "input/wrong_rule.h"
#include "keys/ascii.h"
#include "keys/name_line.h"

namespace bitsieve {
namespace {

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

// A field that starts "A - B" takes in the range, since its first address alone would be wrong.
void extend_over_range(std::string_view& field, std::string_view line) {
  std::string_view rest = trim_ascii(line.substr(field.end() - line.begin()));
  if (!cut_prefix(rest, "-")) return;
  rest = trim_ascii(rest);
  const std::string_view last = cut_token(rest, " \t,");
  if (is_address(last)) field = {field.begin(), last.end()};
}

}  // namespace

ChunkParser::ChunkParser(const Reading& reading)
    : reading_(reading),
      rule_(reading.scheme.rule),
      keys_(reading.scheme, reading.key_options()),
      rows_(rule_) {}

size_t ChunkParser::find_records(std::string_view text) {
  const Dialect& dialect = *dialect_;
  if (starts_.size() > 16 * ChunkReader::kChunkBytes) starts_ = Buffer();
  starts_.reserve(4 * (text.size() + kTextPadding + 1));
  u32* const ends = starts_.data<u32>() + 1;
  const bool by_line = dialect.form == Form::lines || dialect.form == Form::json_lines;
  const LineScan scan = (by_line ? kernels().find_lines : count_lines)(text, dialect.ends, ends);
  batch_.report_->lines = scan.lines;
  purity_ = scan.plain && dialect.paths.empty() ? Purity::plain : Purity::unknown;
  size_t records = scan.lines;
  if (dialect.form == Form::table) records = rows_.scan(text, scan.lines, dialect, ends);
  if (dialect.form == Form::json_documents) {
    JsonCutter cutter;
    records = 0;
    for (size_t end = 0; end != text.size(); ends[records++] = end - 1) {
      end = cutter.next(text);
      if (end == 0) end = text.size();
    }
  }
  for (size_t i = 0; i < records; ++i) ++ends[i];
  return records;
}

inline Fault ChunkParser::cut_line(std::string_view& line, unsigned field) const {
  if (line.starts_with(kMark) && rule_ != KeyRule::bytes) line.remove_prefix(kMark.size());
  if (is_comment(line, rule_, *dialect_)) return kNoKey;
  const std::string_view whole = line;
  if (!cut_field(line, field, dialect_->delimiter)) return trim(line).empty() ? kNoKey : kNoField;
  if (rule_ == KeyRule::ip && !dialect_->delimiter && !reading_.only_reports())
    extend_over_range(line, whole);
  return nullptr;
}

bool ChunkParser::cut_lines(size_t count) {
  std::string_view* const cells = cells_.data();
  const char* const text = text_.data();
  const u32* const starts = batch_.starts_;
  const u32 crlf = dialect_->ends == LineEnds::nul ? 0 : 1;
  bool tight = true;
  for (size_t i = 0; i < count; ++i) {
    cells[i] = {text + starts[i], starts[i + 1] - starts[i] - 1};
    if (is_tight(cells[i])) [[likely]]
      continue;
    if (cells[i].ends_with('\r')) cells[i].remove_suffix(crlf);
    tight = tight && is_tight(cells[i]);
  }
  if (dialect_->fields.empty()) return tight;
  const unsigned field = dialect_->fields.front().first;
  for (u32 i = 0; i < count; ++i) {
    if (const Fault fault = cut_line(cells[i], field)) [[unlikely]] {
      refused_.push_back({i, fault});
      cells[i] = {};
    }
  }
  return false;
}

void ChunkParser::parse_cells(Purity purity) {
  batch_.purity_ = purity;
  batch_.refused_ = refused_;
  batch_.parse_into(keys_);
}

bool ChunkParser::parse_one_to_one(size_t count) {
  if (cells_.size() < count) cells_.resize(count);
  refused_.clear();
  batch_.starts_ = starts_.data<u32>() + first_;
  batch_.records_ = count;
  batch_.cells_ = {cells_.data(), count};
  batch_.owners_ = nullptr;
  Purity purity = purity_;
  if (dialect_->form == Form::table) {
    rows_.clear();
    rows_.cut_all(first_, {cells_.data(), count}, refused_);
  } else if (cut_lines(count) && purity == Purity::plain) {
    purity = Purity::tight;
  }
  parse_cells(purity);
  if (has_names(rule_) && std::ranges::count(keys_.skips(), Fault{kSeveralKeys}, &Skip::fault) != 0)
    return false;
  pass_on();
  return true;
}

void ChunkParser::put(std::string_view cell, Fault fault) {
  // A dedup could neither print nor drop a record of which only some keys are new.
  if (record_items_++ != 0 && reading_.purpose == Purpose::dedup) {
    cells_[items_ - 1] = {};
    if (!refused_.empty() && refused_.back().item == items_ - 1) refused_.pop_back();
    return refused_.push_back({static_cast<u32>(items_ - 1), kSeveralKeys});
  }
  if (items_ == kBatchKeys) pass_on_general();
  if (fault != nullptr) refused_.push_back({static_cast<u32>(items_), fault});
  const bool lasts =
      std::less_equal()(text_.data(), cell.data()) && std::less()(cell.data(), text_.end());
  owners_[items_] = record_ - first_;
  cells_[items_++] = fault != nullptr ? std::string_view() : lasts ? cell : pool_.copy(cell);
}

void ChunkParser::put_names(std::string_view cell, Fault fault) {
  if (fault != nullptr || !has_names(rule_)) return put(cell, fault);
  if (dialect_->is_adblock && is_url_pattern(trim(cell))) return put({}, kOtherRule);
  Names names;
  if (!has_any_of(cell, " \t=") || find_names(trim(cell), names) != nullptr || names.size() == 1)
    return put(cell, nullptr);
  for (const std::string_view name : names) put(name, nullptr);
}

void ChunkParser::put_field(std::string_view line, Field field) {
  const auto cut = [&](unsigned number, std::string_view& cell) {
    return dialect_->form == Form::table ? rows_.cut(record_, number, cell)
                                         : cut_line(cell = line, number);
  };
  std::string_view cell;
  Fault fault = cut(field.first, cell);
  if (fault == nullptr && field.last != 0) {
    std::string range(trim(cell));
    fault = cut(field.last, cell);
    if (!range.empty() || !trim(cell).empty()) (range += "..") += trim(cell);
    return put(range, fault);
  }
  if (fault != nullptr || std::ranges::count(dialect_->lists, field.first) == 0)
    return put_names(cell, fault);
  while (!cell.empty()) put(cut_token(cell, ","), nullptr);
}

void ChunkParser::put_record() {
  const u32* const starts = starts_.data<u32>() + record_;
  std::string_view line = text_.substr(starts[0], starts[1] - starts[0]);
  if (!dialect_->paths.empty()) {
    if (line.ends_with('\n')) line.remove_suffix(1);
    if (!is_tight(line)) line = trim(line);
    if (line.empty()) return;
    if (!json_) json_.emplace();
    ++batch_.report_->json_records;
    batch_.report_->paths_found |=
        json_->read(line, dialect_->paths,
                    [this](std::string_view value, Fault fault) { put_names(value, fault); });
    return;
  }
  line.remove_suffix(dialect_->ends != LineEnds::nul && line.ends_with("\r\n") ? 2 : 1);
  if (dialect_->fields.empty()) return put_names(line, nullptr);
  if (dialect_->form == Form::table) {
    if (const Fault fault = rows_.check(record_)) return put({}, fault);
  }
  for (const Field field : dialect_->fields) {
    if (dialect_->form == Form::table) rows_.clear();
    put_field(line, field);
  }
}

void ChunkParser::pass_on_general() {
  batch_.starts_ = starts_.data<u32>() + first_;
  batch_.records_ = record_ - std::exchange(first_, record_);
  batch_.cells_ = {cells_.data(), std::exchange(items_, 0)};
  batch_.owners_ = owners_.data();
  parse_cells(purity_);
  pass_on();
  refused_.clear();
  pool_.clear();
}

void ChunkParser::parse_in_general(size_t count) {
  cells_.resize(kBatchKeys);
  owners_.resize(kBatchKeys);
  refused_.clear();
  items_ = 0;
  const size_t end = first_ + count;
  for (record_ = first_; record_ < end; ++record_) {
    record_items_ = 0;
    put_record();
    if (record_items_ == 0) put({}, kNoKey);
  }
  pass_on_general();
}

void ChunkParser::pass_on() {
  ChunkReport& report = *batch_.report_;
  for (const Skip& skip : reading_.has_other_rules ? batch_.refused_ : keys_.skips()) {
    // To pass over a piece of a document would lose many keys for one count.
    if (is_error(skip.fault))
      batch_.reject(skip.item, skip.fault,
                    skip.fault == kNotJson && dialect_->form == Form::json_documents);
    report.other_rules += skip.fault == kOtherRule ? 1 : 0;
  }
  report.keys += keys_.view().size + keys_.ranges().size();
  if (dialect_->is_watched) look_for_wrong_rule(batch_);
  (*take_)(batch_);
}

void ChunkParser::parse(const Chunk& chunk, ChunkReport& report, const Take& take) {
  report = {};
  text_ = chunk.text();
  dialect_ = chunk.dialect.get();
  take_ = &take;
  batch_.text_ = text_.data();
  batch_.keys_ = &keys_;
  batch_.report_ = &report;
  const size_t records = find_records(text_);
  for (size_t first = 0; first < records; first += kBatchKeys) {
    const size_t count = std::min(kBatchKeys, records - first);
    first_ = first;
    if (!dialect_->has_one_cell() || !parse_one_to_one(count)) parse_in_general(count);
  }
  if (!chunk.is_long()) return;
  keys_.release();
  pool_.clear();
  rows_ = Rows(rule_);
  json_.reset();
}

}  // namespace bitsieve
