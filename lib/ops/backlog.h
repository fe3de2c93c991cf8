#pragma once

#include <deque>
#include <vector>

#include "keys/chunk_reader.h"
#include "spill/spool.h"

namespace bitsieve {

// Chunks of input that wait for their round of lookups to be answered.
class Backlog {
 public:
  struct Item {
    std::shared_ptr<const Dialect> dialect;
    bool first = false;
    Fault overflow = nullptr;
    size_t size = 0;
    // The text is read again from its file if it has one, and else kept in the spool.
    std::shared_ptr<const File> file;
    u64 offset = 0;
    u64 checksum = 0;
    Extent copy;
    std::vector<u64> first_keys;  // The number in the round of each batch's first key.

    // Throws if the text that was read again is not the same.
    void require_same(const Chunk& chunk) const;
  };

  explicit Backlog(const Budget& budget) : spool_(budget, budget.holding() / 8) {}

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
