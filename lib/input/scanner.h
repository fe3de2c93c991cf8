// Reads keys from files on all threads, and keeps what must be in order in order.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "base/pipeline.h"
#include "input/chunk_parser.h"
#include "os/budget.h"

namespace bitsieve {

class Scanner {
 public:
  // In place of the input: fills the chunk, or returns false. One at a time.
  using Supply = std::function<bool(const Job&, Chunk&)>;

  struct Stages {
    Supply supply = {};
    // In parallel: for the chunk, for each of its batches in turn, and after them. `batch` is
    // required.
    std::function<void(const Job&, const Chunk&)> begin = {};
    std::function<void(const Job&, const Batch&)> batch = {};
    std::function<void(const Job&)> end = {};
    // For each chunk in input order. Returns false to end the scan.
    std::function<bool(const Job&, const Chunk&)> finish = {};
    // Bad keys go unreported and nothing is counted: these chunks will be scanned again.
    bool rehearsal = false;
  };

  Scanner(const Input& input, const Reading& reading, const Budget& budget);

  // False if `finish` ended it.
  bool run(const Stages& stages);

  const Input& input() const { return input_; }
  // Reads on for one run: a chunk, and then more until `enough`, or with `or_pause`, until the
  // input pauses.
  Supply until(std::function<bool(const Job&)> enough, bool or_pause);
  // In place of the input: these keys, each as one line.
  Supply lines_of(std::span<const std::string> keys) const;
  bool exhausted() const { return exhausted_; }
  // For `finish`: the number of the first line of its chunk.
  u64 first_line() const { return first_line_; }
  unsigned slots() const { return slots_for(budget_.threads); }
  const InputStats& stats() const { return stats_; }

 private:
  ChunkReader& reader();
  bool next_chunk(Chunk& chunk);
  void account(const Chunk& chunk, ChunkReport& report);
  void require_paths() const;

  const Input& input_;
  Reading reading_;
  const Budget& budget_;
  std::optional<ChunkReader> reader_;
  std::deque<ChunkParser> parsers_;
  std::vector<Chunk> chunks_;
  std::vector<ChunkReport> reports_;
  u64 first_line_ = 1;
  u64 next_line_ = 1;
  u64 json_records_ = 0;
  u64 paths_found_ = 0;
  bool exhausted_ = false;
  InputStats stats_;
};

}  // namespace bitsieve
