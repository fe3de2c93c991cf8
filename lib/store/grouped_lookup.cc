#include "store/grouped_lookup.h"

namespace bitsieve {

u64 round_disk_room(const Budget& budget) {
  std::error_code unknown;
  return std::min<u64>(16 * kGiB, fs::space(budget.temp_dir, unknown).available / 4);
}

GroupedLookup::GroupedLookup(const Budget& budget, size_t record_bytes, u64 last_place,
                             unsigned records_per_key)
    : budget_(budget), needs_all_(records_per_key > 1) {
  Partitioner::Options options{.memory = budget.of(share::kLookups), .lanes = budget.threads};
  options.record_bytes = record_bytes;
  options.last_key = last_place;
  records_.emplace(budget, options);
  room_ = std::min(8 * budget.of(share::kAnswers),
                   std::max(round_disk_room(budget), budget.of(share::kQueuedInput)) /
                       (record_bytes * records_per_key));
}

void GroupedLookup::resolve() {
  marks_ = BitSet(size_, Buffer::Use::dense);
  test(*records_);
  records_.reset();
}

}  // namespace bitsieve
