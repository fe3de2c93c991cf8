#include "ops/printer.h"

namespace bitsieve {

void Printer::start(const Chunk& chunk) {
  if (buffer_.size() > 8 * ChunkReader::kChunkBytes) buffer_ = Buffer();
  buffer_.reserve(2 * chunk.size + kTextPadding);  // An answer can be longer than its line.
  size_ = 0;
  selected_ = 0;
}

void Printer::lines(const Batch& batch, const bool* chosen) {
  const Batch records = batch;  // A copy, which the stores below cannot alias.
  char* out = buffer_.data<char>() + size_;
  for (size_t i = 0; i < records.records(); ++i) out = copy_if(chosen[i], records.record(i), out);
  size_ = out - buffer_.data<char>();
}

void Printer::answers(const Batch& batch, const bool* hits) {
  char* const out = buffer_.data<char>() + size_;
  const size_t count = batch.records();
  for (size_t i = 0; i < count; ++i) {
    out[2 * i] = hits[i] ? '1' : '0';
    out[2 * i + 1] = '\n';
  }
  for (const Skip& skip : batch.keys().skips()) out[size_t{2} * skip.item] = '?';
  size_ += 2 * count;
}

void Printer::count(const Batch& batch, const bool* chosen) {
  u32 total = 0;
  for (size_t i = 0, count = batch.records(); i < count; ++i) total += static_cast<u8>(chosen[i]);
  selected_ += total;
}

}  // namespace bitsieve
