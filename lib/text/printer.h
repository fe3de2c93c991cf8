// Collects what one chunk of input prints.
#pragma once

#include <bitsieve/filter.h>

#include "input/batch.h"

namespace bitsieve {

class alignas(kLineBytes) Printer {
 public:
  // With `by_line`, it keeps the lines apart, for print_labelled().
  void start(const Chunk& chunk, bool by_line = false);
  // `chosen` has an entry for each record.
  void lines(const Batch& batch, const bool* chosen);
  void lines(std::span<const std::string_view> records);
  void answers(const Batch& batch, const bool* hits, const bool* unanswered);
  void count(const Batch& batch, const bool* chosen);
  void clear();

  // While the chunk lasts.
  void print(const Sink& out) const;
  // `label(line)` gives what goes before each.
  void print_labelled(const std::function<std::string(std::string_view)>& label,
                      const Sink& out) const;
  u64 selected() const { return selected_; }

 private:
  void refer_to(std::string_view record);

  Buffer buffer_;
  size_t size_ = 0;
  bool copies_ = true;
  bool by_line_ = false;
  std::vector<std::string_view> pieces_;  // In place of copies.
  u64 selected_ = 0;
};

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
