// Reads keys from files on all threads, and keeps what must be in order in order.
#pragma once

#include <functional>
#include <vector>

#include "base/pipeline.h"
#include "keys/chunk_parser.h"
#include "os/budget.h"

namespace bitsieve {

class Scanner {
 public:
  struct Options {
    bool take_ranges = false;
    bool go_on = false;  // A bad key is reported instead of ending the job.
  };

  struct Stages {
    // In place of the input: fills the chunk, or returns false. One at a time.
    std::function<bool(const Job&, Chunk&)> supply = {};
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

  Scanner(const Input& input, const Design& design, const Budget& budget, Options options);

  // False if `finish` ended it.
  bool run(const Stages& stages);

  const Input& input() const { return input_; }
  ChunkReader& reader();
  // Reads on, and notes the progress.
  bool next_chunk(Chunk& chunk);
  unsigned slots() const { return slots_for(budget_.threads); }
  const InputStats& stats() const { return stats_; }

 private:
  void account(const Chunk& chunk, ChunkReport& report);

  const Input& input_;
  KeyRule rule_;
  const Budget& budget_;
  Options options_;
  std::optional<ChunkReader> reader_;
  std::vector<ChunkParser> parsers_;
  std::vector<Chunk> chunks_;
  std::vector<ChunkReport> reports_;
  u64 lines_ = 0;  // Of the present input, before the chunk that is being finished.
  InputStats stats_;
};

}  // namespace bitsieve
