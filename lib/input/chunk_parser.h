// From a chunk of text to batches of records and their keys.
#pragma once

#include <functional>
#include <optional>

#include "input/batch.h"
#include "input/json.h"
#include "input/rows.h"

namespace bitsieve {

// One thread's parser.
class alignas(kLineBytes) ChunkParser {
 public:
  explicit ChunkParser(const Reading& reading);

  using Take = std::function<void(const Batch&)>;
  void parse(const Chunk& chunk, ChunkReport& report, const Take& take);

 private:
  // Returns how many there are, and leaves their starts in `starts_`.
  size_t find_records(std::string_view text);

  // The quick way, for records of one item each. False if some has more.
  bool parse_one_to_one(size_t count);
  // True if every cell is a whole line with nothing to trim.
  bool cut_lines(size_t count);
  Fault cut_line(std::string_view& line, unsigned field) const;

  // The general way: each record puts its items, and a batch is passed on whenever it is full.
  void parse_in_general(size_t count);
  void put_record();
  void put_field(std::string_view line, Field field);
  void put_names(std::string_view cell, Fault fault);
  void put(std::string_view cell, Fault fault);
  void pass_on_general();

  void parse_cells(Purity purity);
  void pass_on();

  Reading reading_;
  KeyRule rule_;
  KeyList keys_;
  Rows rows_;
  std::optional<JsonReader> json_;
  Buffer starts_;
  std::vector<std::string_view> cells_;
  std::vector<Skip> refused_;  // Items whose cell could not be found.

  // Of the chunk.
  std::string_view text_;
  const Dialect* dialect_ = nullptr;
  const Take* take_ = nullptr;
  Purity purity_ = Purity::unknown;
  Batch batch_;
  size_t first_ = 0;  // The batch's first record.

  // Of the general way.
  size_t record_ = 0;
  size_t items_ = 0;
  size_t record_items_ = 0;
  std::vector<u16> owners_;
  StringPool pool_;
};

}  // namespace bitsieve
