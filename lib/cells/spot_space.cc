#include "cells/spot_space.h"

#include <algorithm>
#include <array>

namespace bitsieve {

SpotSpace::SpotSpace(const Store& store, const Segment* only) : store_(store) {
  u64 next = 0;
  for (const Segment* segment : store.segments()) {
    if (only != nullptr && segment != only) continue;
    members_.push_back({segment, next});
    last_ = next + spots_of(*segment).last_spot();
    if (!store.scheme().is_hashed()) next = last_ + 1;
  }
}

unsigned SpotSpace::spots_per_key() const {
  return members_.empty() ? 1 : spots_of(*members_.front().segment).spots_per_key();
}

void SpotSpace::locate(const HashedKeys& keys,
                       const std::function<void(size_t, std::span<const u64>)>& take) const {
  if (store_.scheme().is_hashed())
    return spots_of(*members_.front().segment).each_slice(keys, take);
  std::array<u64, kBatchKeys> room;
  std::array<u64, kBatchKeys> numbers;
  std::fill_n(numbers.begin(), keys.size, kMaxU64);
  for (const auto& [segment, bias] : members_) {
    const std::span<const u64> spots = spots_of(*segment).locate(keys, room.data());
    const u64 last = spots_of(*segment).last_spot();
    for (size_t i = 0; i < keys.size; ++i)
      numbers[i] = spots[i] <= last ? spots[i] + bias : numbers[i];
  }
  take(0, {numbers.data(), keys.size});
}

void SpotSpace::Stretch::read_spots(const std::function<void(std::span<const u64>)>& take) const {
  const u64 last = spots_of(*member.segment).last_spot();
  part.read_all<u64>(
      [&](std::span<const u64> run) {
        std::array<u64, kBatchKeys> spots;
        size_t count = 0;
        for (const u64 number : run) {
          spots[count] = number - member.bias;
          count += spots[count] <= last ? 1 : 0;
        }
        take(std::span<const u64>(spots.data(), count));
      },
      kBatchKeys);
}

void SpotSpace::drain(const Partitioner& records, size_t record_bytes, const Budget& budget,
                      std::string_view phase, const Visit& visit) const {
  if (members_.empty()) return;
  u64 factor = 0;
  u64 pages = 0;
  for (const Member& member : members_) {
    factor = std::max(factor, spots_of(*member.segment).page_factor());
    pages += member.segment->pages();
  }
  const u64 total = records.bytes();
  std::optional<Scan> scan;
  if (total / record_bytes > pages / kPagesPerSeek) scan.emplace(store_);
  // A window has to stay in the page cache for as long as its records take.
  const u64 window = std::max(
      kHugePageBytes, std::min(budget.of(share::kWindows), budget.cache_room) / budget.threads);
  const auto work = [&](const Job& job, const Part& part) {
    if (part.bytes() == 0) return;
    for (const Member& member : members_) {
      const SpotFinder& finder = spots_of(*member.segment);
      const u64 from = std::max(part.first_key(), member.bias);
      const u64 to = std::min(part.last_key(), member.bias + finder.last_spot());
      if (from > to) continue;
      const u64 first = finder.page_of(from - member.bias);
      const u64 count = finder.page_of(to - member.bias) - first + 1;
      visit({job.thread, part, member, first, count});
      member.segment->release(first, count);
    }
  };
  u64 done = 0;
  // Few records touch few pages, however wide their part is.
  const bool few = total / record_bytes * kPageBytes <= window;
  records.drain(
      few ? kMaxU64 : spots_within(window / kPageBytes, factor), budget.of(share::kSpotSplit),
      few ? 1 : budget.threads, work,
      [&](const Job&, const Part& part) { budget.report(phase, done += part.bytes(), total); });
}

}  // namespace bitsieve
