// What the parser makes of a chunk.
#pragma once

#include <span>
#include <vector>

#include "input/chunk_reader.h"
#include "keys/key_list.h"

namespace bitsieve {

struct BadKey {
  u32 offset;             // Of its line in the chunk.
  std::string_view text;  // Within the chunk.
  Fault fault;
  bool fatal = false;  // Not even --skip-bad passes over it.
};

struct ChunkReport {
  u64 lines = 0;
  u64 keys = 0;
  u64 other_rules = 0;
  u64 json_records = 0;
  u64 paths_found = 0;  // A bit for each.
  std::vector<BadKey> bad;
};

// Some consecutive items of a chunk, which are those of `keys`. Each record has at least one.
class Batch {
 public:
  // Those that end in this batch. A record with many items may go on in the next.
  size_t records() const { return records_; }
  // With its line end.
  std::string_view record(size_t i) const {
    return {text_ + starts_[i], starts_[i + 1] - starts_[i]};
  }
  size_t items() const { return cells_.size(); }
  bool is_one_to_one() const { return owners_ == nullptr; }
  size_t record_of(size_t item) const { return owners_ != nullptr ? owners_[item] : item; }
  const KeyList& keys() const { return *keys_; }
  // The same items by another rule.
  void parse_into(KeyList& other) const { other.parse(cells_, purity_, refused_); }
  bool has_text(size_t item) const { return !cells_[item].empty(); }

  // Reports a valid key as bad after all.
  void reject(size_t item, Fault fault, bool fatal = false) const;
  auto rejecter() const {
    return [this](size_t item, Fault fault) { reject(item, fault); };
  }

 private:
  friend class ChunkParser;

  const char* text_ = nullptr;
  const u32* starts_ = nullptr;
  size_t records_ = 0;
  std::span<const std::string_view> cells_;
  Purity purity_ = Purity::unknown;
  std::span<const Skip> refused_;
  const u16* owners_ = nullptr;
  const KeyList* keys_ = nullptr;
  ChunkReport* report_ = nullptr;
};

// The numbers of the lines of a chunk, at offsets that never fall.
class LineCounter {
 public:
  LineCounter(const Chunk& chunk, u64 first_line)
      : text_(chunk.text()), dialect_(*chunk.dialect), line_(first_line) {}

  u64 line_at(size_t offset);

 private:
  std::string_view text_;
  const Dialect& dialect_;
  u64 line_;
  size_t counted_ = 0;
};

}  // namespace bitsieve
