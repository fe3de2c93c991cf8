#include "ops/grouped_lookup.h"

#include <array>

namespace bitsieve {

GroupedLookup::GroupedLookup(const Store& store, const Budget& budget)
    : budget_(budget), space_(store) {
  std::error_code unknown;
  disk_room_ = std::min<u64>(16 * kGiB, fs::space(budget.temp_dir, unknown).available / 4);
  room_ = std::min(8 * (budget.working() / 2), std::max(disk_room_, budget.holding() / 8) /
                                                   (sizeof(Record) * space_.spots_per_key()));
  records_.emplace(budget, Partitioner::Options{.record_bytes = sizeof(Record),
                                                .last_key = space_.last(),
                                                .memory = budget.holding() / 8 * 7,
                                                .lanes = budget.threads});
}

u64 GroupedLookup::add(unsigned thread, const Digests& keys) {
  const u64 first = size_.fetch_add(keys.size);
  if (space_.members().empty()) return first;
  space_.locate(keys, [&](size_t at, std::span<const u64> spots) {
    std::array<Record, kBatchKeys> records;
    const unsigned k = space_.spots_per_key();
    const u64 last = space_.last();
    size_t count = 0;
    for (size_t i = 0, key = first + at; i < spots.size(); ++key) {
      for (const size_t end = i + k; i < end; ++i) {
        records[count] = {spots[i], key};
        count += spots[i] <= last ? 1 : 0;
      }
    }
    records_->lane(thread).add(std::span<const Record>(records.data(), count));
  });
  return first;
}

void GroupedLookup::test(const SpotSpace::Member& member, std::span<const Record> records) {
  std::array<u64, kBatchKeys> numbers;
  std::array<bool, kBatchKeys> hits;
  for (size_t i = 0; i < records.size(); ++i) numbers[i] = records[i].spot - member.bias;
  member.segment->test_spots({numbers.data(), records.size()}, hits.data());
  size_t count = 0;
  for (size_t i = 0; i < records.size(); ++i) {
    numbers[count] = records[i].key;
    count += hits[i] != space_.needs_all() ? 1 : 0;
  }
  u64* const marks = marks_.data<u64>();
  with_prefetch(
      count, kLinesAhead, [&](size_t i) { __builtin_prefetch(marks + numbers[i] / 64, 1); },
      [&](size_t i) {
        std::atomic_ref(marks[numbers[i] / 64])
            .fetch_or(u64{1} << numbers[i] % 64, std::memory_order_relaxed);
      });
}

void GroupedLookup::resolve() {
  marks_.reserve(size_ / 8 + 8, Buffer::Use::dense);
  space_.drain(*records_, sizeof(Record), budget_, "looking up",
               [&](const Part& part, const SpotSpace::Member& member, u64, u64) {
                 part.read_all<Record>([&](std::span<const Record> run) {
                   for (size_t at = 0; at < run.size(); at += kBatchKeys) {
                     test(member, run.subspan(at, std::min(kBatchKeys, run.size() - at)));
                   }
                 });
               });
  records_.reset();
}

void GroupedLookup::answers(u64 first, size_t count, bool* hits) const {
  const u64* const marks = marks_.data<u64>();
  const u64 flip = space_.needs_all() ? 1 : 0;
  for (size_t i = 0; i < count; ++i)
    hits[i] = ((marks[(first + i) / 64] >> (first + i) % 64 ^ flip) & 1) != 0;
}

}  // namespace bitsieve
