#pragma once

#include "spill/partitioner.h"

namespace bitsieve {

// One occurrence of a key, as a record for the partitioner.
struct Occurrence {
  u64 identity;
  u64 rank;
};

// Calls `take` from all threads with the least rank of each identity. It may use `memory`.
void find_firsts(const Partitioner& occurrences, const Budget& budget, u64 memory,
                 const std::function<void(std::span<const u64> ranks)>& take);

}  // namespace bitsieve
