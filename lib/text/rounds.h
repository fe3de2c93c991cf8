// Reading input in rounds, for a file beyond the budget: a round's keys are gathered, then answered
// all together in the order of the file, and then its chunks are read a second time.
#pragma once

#include <deque>
#include <exception>
#include <mutex>

#include "input/scanner.h"
#include "spill/spool.h"
#include "store/grouped_lookup.h"

namespace bitsieve {

class Round {
 public:
  static constexpr u64 kMostChunks = 1 << 20;

  // Puts a batch's keys in a GroupedLookup, and returns the number of the first.
  using Gather = std::function<u64(const Job&, const Batch&)>;

  Round(Scanner& scanner, const Budget& budget)
      : scanner_(scanner),
        budget_(budget),
        spool_(budget, budget.of(share::kQueuedInput)),
        slots_(scanner.slots()) {}

  // Reads until the input pauses or ends, or `enough` is true.
  void read(const Gather& gather, const std::function<bool()>& enough);
  // For another lookup, when the file has changed meanwhile.
  void gather_again(const Gather& gather);
  // Passes on every batch once more, with its place in its chunk, which first_key() then gives too.
  void revisit(const std::function<void(const Job&, const Batch&, size_t place)>& visit);
  // Scans the chunks with these stages, which have no `supply`. False if `finish` ended it. For a
  // broken input, it throws only after it has answered what came before.
  bool answer(Scanner::Stages stages);
  size_t chunks() const { return queue_.size(); }
  // Once for each batch of answer(): what `gather` returned for it.
  u64 first_key(const Job& job) { return slots_[job.slot].first_keys[slots_[job.slot].batch++]; }

 private:
  // A chunk that waits for its answers. Its text is read again from its file if it has one, and
  // else kept in the spool.
  struct Waiting : ChunkPlace {
    u64 checksum = 0;
    Extent copy = {};
    std::vector<u64> first_keys = {};  // The number in the round of each batch's first key.
    size_t batch = 0;

    // Throws if the text that was read again is not the same.
    void require_same(const Chunk& chunk) const;
  };
  using Supply = Scanner::Supply;

  void gather_from(const Supply& supply, const Gather& gather, bool again);
  Supply recall();

  Scanner& scanner_;
  const Budget& budget_;
  Spool spool_;
  std::mutex mutex_;  // A chunk may join the queue while another leaves it.
  std::deque<Waiting> queue_;
  std::vector<Waiting> slots_;
  std::exception_ptr failure_;
};

}  // namespace bitsieve
