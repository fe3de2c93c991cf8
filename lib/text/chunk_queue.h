#pragma once

#include <deque>
#include <vector>

#include "input/chunk_reader.h"
#include "spill/spool.h"

namespace bitsieve {

// Chunks of input that wait for their round of lookups to be answered.
class ChunkQueue {
 public:
  // The text is read again from its file if it has one, and else kept in the spool.
  struct Item : ChunkPlace {
    u64 checksum = 0;
    Extent copy;
    std::vector<u64> first_keys;  // The number in the round of each batch's first key.

    // Throws if the text that was read again is not the same.
    void require_same(const Chunk& chunk) const;
  };

  explicit ChunkQueue(const Budget& budget) : spool_(budget, budget.of(share::kQueuedInput)) {}

  // From any thread.
  Item keep(const Chunk& chunk);
  u64 bytes_on_disk() const { return spool_.bytes_on_disk(); }

  // A push and a pop may run at the same time.
  void push(Item item);
  size_t size() const { return items_.size(); }
  // Puts the oldest back into a chunk.
  Item pop(Chunk& chunk);

 private:
  Spool spool_;
  std::mutex mutex_;
  std::deque<Item> items_;
};

}  // namespace bitsieve
