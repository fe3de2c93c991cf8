#include "text/printer.h"

namespace bitsieve {
namespace {

// Copies a record to `out`, and moves on only if it is `chosen`: a branch on that would be
// mispredicted. It reads and writes up to kTextPadding bytes too many.
char* copy_if(bool chosen, std::string_view record, char* out) {
  std::memcpy(out, record.data(), kTextPadding);
  if (record.size() > kTextPadding && chosen) std::memcpy(out, record.data(), record.size());
  return out + (record.size() & -static_cast<size_t>(chosen));
}

}  // namespace

void Printer::start(const Chunk& chunk, bool by_line) {
  if (buffer_.size() > 8 * ChunkReader::kChunkBytes) buffer_ = Buffer();
  buffer_.reserve(2 * chunk.size + kTextPadding);  // An answer can be longer than its line.
  copies_ = !chunk.is_long() && !by_line;
  by_line_ = by_line;
  selected_ = 0;
  clear();
}

void Printer::clear() {
  size_ = 0;
  pieces_.clear();
}

void Printer::refer_to(std::string_view record) {
  if (by_line_ || pieces_.empty() || pieces_.back().end() != record.begin())
    pieces_.push_back(record);
  pieces_.back() = {pieces_.back().begin(), record.end()};
}

void Printer::lines(std::span<const std::string_view> records) {
  for (size_t i = 0; !copies_ && i < records.size(); ++i) refer_to(records[i]);
  if (!copies_) return;
  char* out = buffer_.data<char>() + size_;
  for (const std::string_view record : records) out = copy_if(true, record, out);
  size_ = out - buffer_.data<char>();
}

void Printer::print(const Sink& out) const {
  if (size_ != 0) out({buffer_.data<char>(), size_});
  for (const std::string_view piece : pieces_) out(piece);
}

void Printer::print_labelled(const std::function<std::string(std::string_view)>& label,
                             const Sink& out) const {
  std::string text;
  for (const std::string_view line : pieces_) {
    const bool is_long = line.size() > ChunkReader::kChunkBytes;
    (text += label(line)) += is_long ? "" : line;
    if (is_long || text.size() > ChunkReader::kChunkBytes) out(std::exchange(text, {}));
    if (is_long) out(line);
  }
  if (!text.empty()) out(text);
}

void Printer::lines(const Batch& batch, const bool* chosen) {
  for (size_t i = 0; !copies_ && i < batch.records(); ++i) {
    if (chosen[i]) refer_to(batch.record(i));
  }
  if (!copies_) return;
  const Batch records = batch;  // A copy, which the stores below cannot alias.
  char* out = buffer_.data<char>() + size_;
  for (size_t i = 0; i < records.records(); ++i) out = copy_if(chosen[i], records.record(i), out);
  size_ = out - buffer_.data<char>();
}

void Printer::answers(const Batch& batch, const bool* hits, const bool* unanswered) {
  char* const out = buffer_.data<char>() + size_;
  const size_t count = batch.records();
  for (size_t i = 0; i < count; ++i) {
    out[2 * i] = static_cast<char>('0' + static_cast<int>(hits[i]) +
                                   ('?' - '0') * static_cast<int>(unanswered[i]));
    out[2 * i + 1] = '\n';
  }
  size_ += 2 * count;
}

void Printer::count(const Batch& batch, const bool* chosen) {
  u32 total = 0;
  for (size_t i = 0, count = batch.records(); i < count; ++i) total += static_cast<u8>(chosen[i]);
  selected_ += total;
}

}  // namespace bitsieve
