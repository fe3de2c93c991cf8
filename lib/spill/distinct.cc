#include "spill/distinct.h"

#include <algorithm>
#include <bit>

#include "hash/mix.h"

namespace bitsieve {
namespace {

// A part with more different records than this is split before it is counted.
constexpr size_t kMostAtOnce = 1 << 16;

u64 count_part(const Part& part, NumberSet& set, u64 memory) {
  const u64 records = part.bytes() / 8;
  if (records == 0) return 0;
  // Many records may still be few values, which no split would separate. A sample tells.
  const size_t most = records <= kMostAtOnce ? kMostAtOnce : kMostAtOnce / 4;
  constexpr size_t kStep = 1024;
  set.reset(std::min<u64>(records, most + kStep));
  const bool fits = part.read([&](std::span<const u8> run) {
    const std::span<const u64> numbers = as_records<u64>(run);
    for (size_t at = 0; at < numbers.size() && set.size() <= most; at += kStep) {
      set.insert(numbers.subspan(at, std::min(kStep, numbers.size() - at)));
    }
    return set.size() <= most;
  });
  if (fits) return set.size();
  const u64 pieces = std::min(std::bit_ceil(records / (kMostAtOnce / 4)), Partitioner::kMostParts);
  const bool last = records / pieces < kMostAtOnce / 2;
  const auto narrower = part.split(pieces, last ? memory : memory / 2, 1);
  u64 total = 0;
  for (size_t i = 0; i < narrower->parts(); ++i) {
    total += count_part(narrower->part(i), set, memory / 2);
  }
  return total;
}

}  // namespace

void NumberSet::reset(size_t most) {
  bits_ = std::bit_width(3 * most + 1);
  slots_.reserve(u64{8} << bits_, Buffer::Use::dense);
  std::fill_n(slots_.data<u64>(), size_t{1} << bits_, 0);
  size_ = 0;
  has_zero_ = false;
}

void NumberSet::insert(std::span<const u64> numbers, bool* fresh) {
  constexpr size_t kAhead = 16;
  u64* const slots = slots_.data<u64>();
  const u64 mask = (u64{1} << bits_) - 1;
  const auto home = [shift = 64 - bits_](u64 number) { return number * kMixFirst >> shift; };
  size_t added = 0;
  for (size_t i = 0; i < numbers.size(); ++i) {
    __builtin_prefetch(slots + home(numbers[std::min(i + kAhead, numbers.size() - 1)]), 1);
    const u64 number = numbers[i];
    bool is_new = false;
    if (number == 0) [[unlikely]] {
      is_new = !std::exchange(has_zero_, true);
    } else {
      u64 at = home(number);
      while ((slots[at] != 0) & (slots[at] != number)) at = (at + 1) & mask;
      is_new = std::exchange(slots[at], number) == 0;
    }
    added += is_new ? 1 : 0;
    if (fresh != nullptr) fresh[i] = is_new;
  }
  size_ += added;
}

u64 count_distinct(const Partitioner& records, const Budget& budget, u64 memory) {
  const u64 bytes = records.bytes();
  const unsigned threads = bytes < kMiB ? 1 : budget.threads;
  struct alignas(kLineBytes) Counter {
    NumberSet set;
    u64 total = 0;
  };
  std::vector<Counter> counters(threads);
  u64 done = 0;
  run_jobs(
      threads, records.parts(),
      [&](const Job& job) {
        Counter& counter = counters[job.thread];
        counter.total += count_part(records.part(job.number), counter.set, memory / threads);
      },
      [&](const Job& job) {
        done += records.part(job.number).bytes();
        budget.report("counting", done, bytes);
      });
  u64 total = 0;
  for (const Counter& counter : counters) total += counter.total;
  return total;
}

}  // namespace bitsieve
