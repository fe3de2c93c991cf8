// From a chunk of text to batches of records and their keys.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "input/chunk_reader.h"
#include "input/table.h"
#include "keys/key_list.h"

namespace bitsieve {

struct BadKey {
  u32 offset;             // Of its record in the chunk.
  std::string_view text;  // Within the chunk.
  Fault fault;
  bool fatal = false;  // Not even --skip-bad passes over it.
};

struct ChunkReport {
  u64 lines = 0;
  u64 keys = 0;
  std::vector<BadKey> bad;
};

// Some consecutive records of a chunk. Each is one item of `keys`.
class Batch {
 public:
  size_t records() const { return starts_.size() - 1; }
  // With its line end.
  std::string_view record(size_t i) const {
    return {text_ + starts_[i], starts_[i + 1] - starts_[i]};
  }
  // The part of each record that holds the key, before the key rule.
  std::span<const std::string_view> cells() const { return cells_; }
  const KeyList& keys() const { return *keys_; }

  // Reports a valid key as bad after all.
  void reject(size_t record, Fault fault, bool fatal = false) const;
  auto rejecter() const {
    return [this](size_t record, Fault fault) { reject(record, fault); };
  }

 private:
  friend class ChunkParser;

  const char* text_ = nullptr;
  std::span<const u32> starts_;
  std::span<const std::string_view> cells_;
  const KeyList* keys_ = nullptr;
  ChunkReport* report_ = nullptr;
};

// One thread's parser.
class alignas(kLineBytes) ChunkParser {
 public:
  ChunkParser(const KeyScheme& scheme, bool take_ranges);

  void parse(const Chunk& chunk, ChunkReport& report,
             const std::function<void(const Batch&)>& take);

 private:
  // True if every cell is a whole line with nothing to trim.
  bool cut_lines(const char* text, std::span<const u32> starts, const Dialect& dialect);
  std::string_view stretch(std::string_view text, size_t from, size_t to) const;
  bool has_runaway_quote(std::string_view text, size_t from, size_t to, char delimiter) const;
  Fault cut_cell(std::string_view text, size_t from, size_t to, const Dialect& dialect,
                 std::string_view& cell);
  void cut_table(std::string_view text, size_t first, size_t count, const Dialect& dialect);
  void refuse(size_t item, Fault fault);

  KeyRule rule_;
  KeyList keys_;
  Buffer starts_;
  TableScan table_;
  std::vector<std::string_view> cells_;
  std::vector<Skip> refused_;  // Records whose cell could not be found.
  std::string unquoted_;
  std::string_view header_;
};

}  // namespace bitsieve
