#include "ops/grouped_lookup.h"

#include <array>

namespace bitsieve {

GroupedLookup::GroupedLookup(const Store& store, const Budget& budget)
    : store_(store), budget_(budget) {
  Partitioner::Options options{.memory = budget.holding() / 8 * 7, .lanes = budget.threads};
  u64 records_per_key = 1;
  if (store.kind() == Kind::ranges && !store.segments().empty()) {
    options.record_bytes = sizeof(RangeRecord);
    options.last_key = windows_.emplace(*store.segments().front()).count() - 1;
  } else {
    options.record_bytes = sizeof(Record);
    options.last_key = space_.emplace(store).last();
    records_per_key = space_->spots_per_key();
    needs_all_ = records_per_key > 1;
  }
  records_.emplace(budget, options);
  std::error_code unknown;
  disk_room_ = std::min<u64>(16 * kGiB, fs::space(budget.temp_dir, unknown).available / 4);
  room_ = std::min(8 * (budget.working() / 2), std::max(disk_room_, budget.holding() / 8) /
                                                   (options.record_bytes * records_per_key));
}

u64 GroupedLookup::add(unsigned thread, const Digests& keys) {
  const u64 first = size_.fetch_add(keys.size);
  if (windows_) {
    add_values(records_->lane(thread), first, keys);
  } else {
    add_spots(records_->lane(thread), first, keys);
  }
  return first;
}

void GroupedLookup::add_spots(Partitioner::Lane& lane, u64 first, const Digests& keys) const {
  space_->locate(keys, [&](size_t at, std::span<const u64> spots) {
    std::array<Record, kBatchKeys> records;
    const unsigned k = space_->spots_per_key();
    const u64 last = space_->last();
    size_t count = 0;
    for (size_t i = 0, key = first + at; i < spots.size(); ++key) {
      for (const size_t end = i + k; i < end; ++i) {
        records[count] = {spots[i], key};
        count += spots[i] <= last ? 1 : 0;
      }
    }
    lane.add(std::span<const Record>(records.data(), count));
  });
}

void GroupedLookup::add_values(Partitioner::Lane& lane, u64 first, const Digests& keys) const {
  std::array<RangeRecord, kBatchKeys> records;
  for (size_t i = 0; i < keys.size; ++i)
    records[i] = {windows_->find(keys.value(i)), first + i, keys.value(i)};
  lane.add(std::span<const RangeRecord>(records.data(), keys.size));
}

template <class AnyRecord>
void GroupedLookup::mark(std::span<const AnyRecord> records, const bool* hits) {
  std::array<u64, kBatchKeys> keys;
  size_t count = 0;
  for (size_t i = 0; i < records.size(); ++i) {
    keys[count] = records[i].key;
    count += hits[i] != needs_all_ ? 1 : 0;
  }
  u64* const marks = marks_.data<u64>();
  with_prefetch(
      count, kLinesAhead, [&](size_t i) { prefetch(marks + keys[i] / 64); },
      [&](size_t i) {
        std::atomic_ref(marks[keys[i] / 64])
            .fetch_or(u64{1} << keys[i] % 64, std::memory_order_relaxed);
      });
}

void GroupedLookup::test(const SpotSpace::Member& member, std::span<const Record> records) {
  std::array<u64, kBatchKeys> spots;
  std::array<bool, kBatchKeys> hits;
  for (size_t i = 0; i < records.size(); ++i) spots[i] = records[i].spot - member.bias;
  member.segment->test_spots({spots.data(), records.size()}, hits.data());
  mark(records, hits.data());
}

void GroupedLookup::test(u64 window, std::span<const RangeRecord> records) {
  std::array<std::array<u64, kBatchKeys>, 2> halves;
  std::array<bool, kBatchKeys> hits;
  for (size_t i = 0; i < records.size(); ++i) {
    halves[0][i] = static_cast<u64>(records[i].value);
    halves[1][i] = high_half(records[i].value);
  }
  windows_->test(window, {records.size(), {halves[0].data(), halves[1].data()}}, hits.data());
  mark(records, hits.data());
}

void GroupedLookup::resolve() {
  marks_.reserve(size_ / 8 + 8, Buffer::Use::dense);
  if (space_) {
    space_->drain(
        *records_, sizeof(Record), budget_, "looking up", [&](const SpotSpace::Stretch& stretch) {
          stretch.part.read_all<Record>(
              [&](std::span<const Record> run) { test(stretch.member, run); }, kBatchKeys);
        });
  } else {
    std::optional<Scan> scan;
    if (size_ > windows_->count()) scan.emplace(store_);
    const auto work = [&](const Job&, const Part& part) {
      part.read_all<RangeRecord>(
          [&](std::span<const RangeRecord> run) { test(part.first_key(), run); }, kBatchKeys);
      if (part.bytes() != 0) windows_->release(part.first_key());
    };
    records_->drain(1, budget_.working() / 2, budget_.threads, work,
                    [&](const Job&, const Part& part) {
                      budget_.report("looking up", part.first_key() * kHugePageBytes,
                                     windows_->count() * kHugePageBytes);
                    });
  }
  records_.reset();
}

void GroupedLookup::answers(u64 first, size_t count, bool* hits) const {
  const u64* const marks = marks_.data<u64>();
  const u64 flip = needs_all_ ? 1 : 0;
  for (size_t i = 0; i < count; ++i)
    hits[i] = ((marks[(first + i) / 64] >> (first + i) % 64 ^ flip) & 1) != 0;
}

}  // namespace bitsieve
