#pragma once

#include <functional>
#include <vector>

#include "keys/hashed_keys.h"
#include "spill/spool.h"

namespace bitsieve {

// Keeps hashed keys to go through them again.
class HashSpool {
 public:
  HashSpool(const KeyScheme& scheme, const Budget& budget);

  // From all threads at once. Of an exact kind's values it keeps the low halves, which tell apart
  // all that one file can hold.
  void add(unsigned thread, const HashedKeys& keys);
  u64 size() const { return size_; }

  // In parallel. Batches are the same, and have the same numbers, in every replay. For an exact
  // kind, `near` is a value within 2^62 of all.
  using Take = std::function<void(unsigned thread, u64 batch, const HashedKeys& keys)>;
  void replay(std::string_view phase, const Take& take, u128 near = 0);
  // The batches' numbers lie below this.
  u64 batches();

 private:
  struct alignas(kLineBytes) Lane {
    std::vector<u64> pending;  // A key's words lie together.
    std::vector<Extent> kept;
    Buffer scratch;
  };

  void put_away(Lane& lane);

  const Budget& budget_;
  bool values_;
  unsigned words_;
  Spool spool_;
  std::vector<Lane> lanes_;
  std::vector<Extent> blocks_;
  std::atomic<u64> size_ = 0;
};

}  // namespace bitsieve
