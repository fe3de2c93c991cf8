#include "spill/distinct.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "hash/mix.h"

namespace bitsieve {
namespace {

// A part with more records than this is split unless a shorter way counts it.
constexpr size_t kMostAtOnce = 1 << 16;

class alignas(kLineBytes) PartCounter {
 public:
  u64 count(const Part& part, u64 memory) {
    const u64 records = part.bytes() / 8;
    if (records == 0) return 0;
    // Many records may still be few values, which no split would separate. A sample tells.
    const size_t most = records <= kFewValues ? records : kFewValues;
    set_.reset(most + kStep);
    if (part.read([&](std::span<const u8> run) { return insert(as_records<u64>(run), most); }))
      return set_.size();
    if (part.is_in_memory() && records * kSieveBits / 2 <= std::min(memory, kLargestSieve)) {
      if (const std::optional<u64> total = sieve(part, records)) return *total;
    }
    if (records <= kMostAtOnce) {
      set_.reset(records);
      part.read_all<u64>([&](std::span<const u64> run) { set_.insert(run); });
      return set_.size();
    }
    const u64 pieces =
        std::min(std::bit_ceil(records / (kMostAtOnce / 4)), Partitioner::kMostParts);
    const bool last = records / pieces < kMostAtOnce / 2;
    const auto narrower = part.split(pieces, last ? memory / 8 * 7 : memory / 2, 1);
    u64 total = 0;
    for (size_t i = 0; i < narrower->parts(); ++i)
      total += count(narrower->part(i), last ? memory / 8 : memory / 2);
    return total;
  }

 private:
  static constexpr size_t kStep = 256;
  static constexpr size_t kFewValues = 1024;
  static constexpr u64 kSieveBits = 16;  // At least, for each record.
  static constexpr u64 kLargestSieve = 8 * kMiB;

  // False once the set has more than `most`.
  bool insert(std::span<const u64> numbers, size_t most) {
    for (size_t at = 0; at < numbers.size() && set_.size() <= most; at += kStep) {
      set_.insert(numbers.subspan(at, std::min(kStep, numbers.size() - at)));
    }
    return set_.size() <= most;
  }

  // A record that is alone on its bit of the sieve is distinct. Only the others, a few in a hundred
  // unless values repeat, go through the set. Nothing if they are too many.
  std::optional<u64> sieve(const Part& part, u64 records) {
    struct Bits {
      u32 once;
      u32 again;
    };
    const u64 size = std::bit_ceil(records * kSieveBits);
    sieve_.reserve(size / 4, Buffer::Use::dense);
    Bits* const words = sieve_.data<Bits>();
    std::fill_n(words, size / 32, Bits{});
    const auto bit_of = [shift = std::countl_zero(size) + 1](u64 number) {
      return number * kMixSecond >> shift;
    };
    part.read_all<u64>([=](std::span<const u64> run) {
      for (const u64 number : run) {
        Bits& word = words[bit_of(number) / 32];
        const u32 bit = 1U << bit_of(number) % 32;
        word = {word.once | bit, word.again | (word.once & bit)};
      }
    });
    const size_t most = records / 8;
    set_.reset(most + kStep);
    u64 alone = 0;
    part.read_all<u64>(
        [&](std::span<const u64> run) {
          if (set_.size() > most) return;
          std::array<bool, kStep> shares;
          for (size_t i = 0; i < run.size(); ++i)
            shares[i] = (words[bit_of(run[i]) / 32].again >> bit_of(run[i]) % 32 & 1) != 0;
          std::array<u64, kStep> crowded;
          size_t count = 0;
          for (size_t i = 0; i < run.size(); ++i) {
            crowded[count] = run[i];
            count += shares[i] ? 1 : 0;
          }
          alone += run.size() - count;
          set_.insert({crowded.data(), count});
        },
        kStep);
    return set_.size() <= most ? std::optional(alone + set_.size()) : std::nullopt;
  }

  NumberSet set_;
  Buffer sieve_;
};

}  // namespace

void NumberSet::reset(size_t most, std::span<u64> room) {
  bits_ = std::bit_width(3 * most + 1);
  const bool lent = room.size() >> bits_ != 0;
  if (!lent) own_.reserve(u64{8} << bits_, Buffer::Use::dense);
  slots_ = lent ? room.data() : own_.data<u64>();
  std::fill_n(slots_, size_t{1} << bits_, 0);
  size_ = 0;
  has_zero_ = false;
}

void NumberSet::insert(std::span<const u64> numbers, bool* fresh) {
  constexpr size_t kAhead = 16;
  u64* const slots = slots_;
  const u64 mask = (u64{1} << bits_) - 1;
  const auto home = [shift = 64 - bits_](u64 number) { return number * kMixFirst >> shift; };
  size_t added = 0;
  for (size_t i = 0; i < numbers.size(); ++i) {
    prefetch(slots + home(numbers[std::min(i + kAhead, numbers.size() - 1)]));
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

u64 least_record(const Partitioner& records) {
  u64 least = kMaxU64;
  for (size_t i = 0; i < records.parts() && least == kMaxU64; ++i) {
    records.part(i).read_all<u64>(
        [&](std::span<const u64> run) { least = std::min(least, std::ranges::min(run)); });
  }
  return least;
}

u64 count_distinct(const Partitioner& records, const Budget& budget, u64 memory) {
  const u64 bytes = records.bytes();
  const unsigned threads = bytes < kMiB ? 1 : budget.threads;
  struct Counter {
    PartCounter parts;
    u64 total = 0;
  };
  std::vector<Counter> counters(threads);
  u64 done = 0;
  run_jobs(
      threads, records.parts(),
      [&](const Job& job) {
        Counter& counter = counters[job.thread];
        counter.total += counter.parts.count(records.part(job.number), memory / threads);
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
