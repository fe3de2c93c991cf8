// Collects what one chunk of input prints.
#pragma once

#include <bitsieve/filter.h>

#include "keys/chunk_parser.h"

namespace bitsieve {

class alignas(kLineBytes) Printer {
 public:
  void start(const Chunk& chunk);
  // `chosen` has an entry for each record.
  void lines(const Batch& batch, const bool* chosen);
  void answers(const Batch& batch, const bool* hits);
  void count(const Batch& batch, const bool* chosen);

  std::string_view text() const { return {buffer_.data<char>(), size_}; }
  u64 selected() const { return selected_; }

 private:
  Buffer buffer_;
  size_t size_ = 0;
  u64 selected_ = 0;
};

// Copies a record to `out`, and moves on only if it is `chosen`: a branch on that would be
// mispredicted. It reads and writes up to kTextPadding bytes too many.
inline char* copy_if(bool chosen, std::string_view record, char* out) {
  std::memcpy(out, record.data(), kTextPadding);
  if (record.size() > kTextPadding && chosen) std::memcpy(out, record.data(), record.size());
  return out + (record.size() & -static_cast<size_t>(chosen));
}

// Prints the header of a table when the first chunk of its input comes, unless it has just printed
// the same.
class HeaderEcho {
 public:
  void before(const Chunk& chunk, const Sink& out) {
    const std::string& header = chunk.dialect->header;
    if (!chunk.first || header.empty() || header == last_) return;
    out(header);
    last_ = header;
  }

 private:
  std::string last_;
};

}  // namespace bitsieve
