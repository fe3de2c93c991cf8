#pragma once

#include <functional>
#include <vector>

#include "kinds/digest.h"
#include "spill/spool.h"

namespace bitsieve {

// Keeps digests to go through them again, in an eighth of the budget's working share.
class DigestSpool {
 public:
  DigestSpool(const Design& design, const Budget& budget);

  // From all threads at once. Of an exact kind's values it keeps the low halves, which tell apart
  // all that one file can hold.
  void add(unsigned thread, const Digests& keys);
  u64 size() const { return size_; }

  // In parallel. Batches are the same, and have the same numbers, in every replay. For an exact
  // kind, `near` is a value within 2^62 of all.
  using Take = std::function<void(unsigned thread, u64 batch, const Digests& keys)>;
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
  bool exact_;
  unsigned words_;
  Spool spool_;
  std::vector<Lane> lanes_;
  std::vector<Extent> blocks_;
  std::atomic<u64> size_ = 0;
};

}  // namespace bitsieve
