#include "spill/firsts.h"

#include <algorithm>
#include <bit>

#include "hash/mix.h"

namespace bitsieve {
namespace {

// Their table stays in the cache.
constexpr u64 kMostIdentities = 1 << 14;

class alignas(kLineBytes) PartFirsts {
 public:
  void find(const Part& part, u64 memory, const std::function<void(std::span<const u64>)>& take) {
    const u64 records = part.bytes() / sizeof(Occurrence);
    if (records == 0) return;
    // Many records may still be few identities, which no split would separate.
    if (gather(part, std::min(records, kMostIdentities))) return take(ranks_);
    const u64 pieces =
        std::min(std::bit_ceil(2 * records / kMostIdentities), Partitioner::kMostParts);
    const auto narrower = part.split(pieces, memory / 2, 1);
    for (size_t i = 0; i < narrower->parts(); ++i) find(narrower->part(i), memory / 2, take);
  }

 private:
  struct Slot {
    u64 identity = 0;
    u64 place = 0;  // In `ranks_`, from 1.
  };

  // False if there are more than `most` identities.
  bool gather(const Part& part, u64 most) {
    table_.assign(std::bit_ceil(3 * most), {});
    ranks_.clear();
    const u64 mask = table_.size() - 1;
    const int shift = std::countl_zero(mask);
    return part.read([&](std::span<const u8> run) {
      for (const auto& [identity, rank] : as_records<Occurrence>(run)) {
        u64 at = identity * kMixFirst >> shift;
        while ((table_[at].place != 0) & (table_[at].identity != identity)) at = (at + 1) & mask;
        Slot& slot = table_[at];
        if (slot.place != 0) {
          ranks_[slot.place - 1] = std::min(ranks_[slot.place - 1], rank);
          continue;
        }
        if (ranks_.size() == most) return false;
        ranks_.push_back(rank);
        slot = {identity, ranks_.size()};
      }
      return true;
    });
  }

  std::vector<Slot> table_;
  std::vector<u64> ranks_;
};

}  // namespace

void find_firsts(const Partitioner& occurrences, const Budget& budget, u64 memory,
                 const std::function<void(std::span<const u64>)>& take) {
  const unsigned threads = occurrences.bytes() < kMiB ? 1 : budget.threads;
  std::vector<PartFirsts> lanes(threads);
  run_jobs(threads, occurrences.parts(), [&](const Job& job) {
    lanes[job.thread].find(occurrences.part(job.number), memory / threads, take);
  });
}

}  // namespace bitsieve
