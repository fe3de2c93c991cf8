// The most frequent keys. Each thread counts in a table of its own, and empties it into the
// partitioner when it is full. Then each part is added up, and a heap keeps the best.
#include <bitsieve/exact.h>

#include <algorithm>
#include <random>

#include "base/message.h"
#include "hash/hash.h"
#include "input/scanner.h"
#include "spill/key_counts.h"
#include "spill/partitioner.h"

namespace bitsieve {
namespace {

static_assert(KeyCounts::kSlack >= kBatchKeys);

// A larger table is no faster than the partitioner, which keeps its records in memory too.
constexpr u64 kLargestTable = 64 * kMiB;

// A longer key goes to the partitioner at once, instead of being copied to the table first.
constexpr size_t kLongKey = kMiB;

// A table that is full after so few repeats is passed by for a while.
constexpr u64 kKeysForRepeat = 8;

// A record is this, then the key and its padding.
struct Counted {
  static constexpr u64 kMostCount = (1 << 29) - 1;

  u64 hash;
  u32 record_bytes;
  u32 padding : 3;
  u32 count : 29;

  size_t key_bytes() const { return record_bytes - sizeof(Counted) - padding; }
};

bool ranks_before(const KeyCount& a, const KeyCount& b) {
  return a.count != b.count ? a.count > b.count : a.key < b.key;
}

class Leaders {
 public:
  Leaders(u64 n, u64 memory) : n_(n), memory_(memory) {}

  bool may_take(u64 count) const { return heap_.size() < n_ || count >= heap_.front().count; }

  void offer(u64 count, std::string_view key) {
    if (heap_.size() == n_) {
      const KeyCount& last = heap_.front();
      if (count < last.count || (count == last.count && key >= last.key)) return;
      std::ranges::pop_heap(heap_, ranks_before);
      bytes_ -= sizeof(KeyCount) + heap_.back().key.size();
      heap_.pop_back();
    }
    bytes_ += sizeof(KeyCount) + key.size();
    require(bytes_ <= memory_ + kMaxRecordBytes / 8 || heap_.empty(),
            "the top {} keys do not fit in the budget; lower <lines>, or raise <memory>", n_);
    heap_.push_back({count, std::string(key)});
    std::ranges::push_heap(heap_, ranks_before);
  }

  std::vector<KeyCount>& keys() { return heap_; }

 private:
  u64 n_;
  u64 memory_;
  u64 bytes_ = 0;
  std::vector<KeyCount> heap_;  // The one that ranks last is on top.
};

class alignas(kLineBytes) Counter {
 public:
  Counter(KeyRule rule, u64 n, u64 seed, const Budget& budget)
      : rule_(rule),
        seed_(seed),
        share_(budget.of(share::kTables) / budget.threads),
        table_(std::min(kLargestTable, share_)),
        leaders_(n, budget.of(share::kLeaders) / budget.threads) {}

  [[gnu::flatten]] void count(const KeyView& keys, Partitioner::Lane& lane) {
    if (!table_.make_room()) {
      if (taken_ - table_.size() < taken_ / kKeysForRepeat) to_pass_by_ = 16 * table_.size();
      empty_into(lane);
    }
    std::array<u128, kBatchKeys> values;
    std::array<u64, kBatchKeys> hashes;
    const auto key = [&](size_t i) {
      if (keys.bytes != nullptr) return keys.bytes[i];
      // Without its top bytes where they are zero, so that an integer or IPv4 address is short.
      return std::string_view(reinterpret_cast<const char*>(&values[i]),
                              high_half(values[i]) <= 1 ? 9 : 16);
    };
    for (size_t i = 0; i < keys.size; ++i) {
      if (keys.bytes == nullptr) values[i] = keys.value(i);
      hashes[i] = hash_bytes(key(i), seed_);
    }
    if (to_pass_by_ > keys.size) {
      to_pass_by_ -= keys.size;
      for (size_t i = 0; i < keys.size; ++i) put(lane, hashes[i], key(i), 1);
      return;
    }
    to_pass_by_ = 0;
    taken_ += keys.size;
    with_prefetch(
        keys.size, kLinesAhead / 2, [&](size_t i) { table_.expect(hashes[i]); },
        [&](size_t i) {
          key(i).size() <= kLongKey ? table_.add(hashes[i], key(i), 1)
                                    : put(lane, hashes[i], key(i), 1);
        });
  }

  [[gnu::noinline]] void empty_into(Partitioner::Lane& lane) {
    table_.each([&](u64 hash, std::string_view key, u64 count) {
      for (; count > Counted::kMostCount; count -= Counted::kMostCount)
        put(lane, hash, key, Counted::kMostCount);
      put(lane, hash, key, count);
    });
    table_.clear();
    taken_ = 0;
  }

  void add_up(const Part& part, u64 split_memory) {
    if (part.bytes() == 0) return;
    const bool splittable = part.first_key() != part.last_key();
    const bool fits = part.read([&](std::span<const u8> run) {
      for (size_t at = 0, ahead = 0, count = 0; at < run.size(); ++count) {
        if (count % KeyCounts::kSlack == 0 && !table_.make_room(!splittable)) return false;
        for (; ahead < std::min(run.size(), at + 512);
             ahead += load<Counted>(&run[ahead]).record_bytes) {
          table_.expect(load<u64>(&run[ahead]));
        }
        const auto head = load<Counted>(&run[at]);
        table_.add(head.hash,
                   {reinterpret_cast<const char*>(run.data()) + at + sizeof head, head.key_bytes()},
                   head.count);
        at += head.record_bytes;
      }
      return true;
    });
    if (fits) table_.each([&](u64, std::string_view key, u64 count) { offer(key, count); });
    table_.clear();
    if (fits) return;
    const u64 pieces = std::clamp<u64>(8 * part.bytes() / share_, 4, Partitioner::kMostParts);
    const auto narrower = part.split(pieces, split_memory, 1);
    for (size_t i = 0; i < narrower->parts(); ++i) add_up(narrower->part(i), split_memory / 2);
  }

  bool has_long_keys() const { return has_long_keys_; }
  std::vector<KeyCount>& leaders() { return leaders_.keys(); }

 private:
  void put(Partitioner::Lane& lane, u64 hash, std::string_view key, u32 count) {
    const auto size = static_cast<u32>(sizeof(Counted) + round_up(key.size(), 8));
    const auto write = [&](u8* record) {
      store(record, Counted{hash, size, static_cast<u32>(-key.size() % 8), count});
      std::ranges::copy(key, record + sizeof(Counted));
    };
    if (u8* const room = lane.make_room(hash, size)) [[likely]]
      return write(room);
    has_long_keys_ |= key.size() > kLongKey;
    const Buffer record(size);
    write(record.data());
    lane.add_sized({record.data(), size});
  }

  void offer(std::string_view key, u64 count) {
    if (!leaders_.may_take(count)) return;
    if (!has_values(rule_)) return leaders_.offer(count, key);
    u128 value = 0;
    std::memcpy(&value, key.data(), key.size());
    leaders_.offer(count, value_text(rule_, value));
  }

  KeyRule rule_;
  u64 seed_;
  u64 share_;
  KeyCounts table_;
  Leaders leaders_;
  u64 taken_ = 0;  // By the table, since it was empty.
  u64 to_pass_by_ = 0;
  bool has_long_keys_ = false;
};

}  // namespace

Top top(const Input& input, std::uint64_t n, KeyRule rule, const Resources& resources) {
  require(n != 0, "<lines> must be at least 1");
  const Budget budget(resources, {});
  // Whoever writes the log cannot aim keys at one slot of the table.
  const u64 seed = std::random_device()();
  std::vector<Counter> counters;
  counters.reserve(budget.threads);
  while (counters.size() < budget.threads) counters.emplace_back(rule, n, seed, budget);
  Partitioner records(budget, {.record_bytes = kSizedRecords,
                               .memory = budget.of(share::kCounts),
                               .lanes = budget.threads});
  Scanner scanner(input, {{.rule = rule}, Purpose::top}, budget);
  scanner.run({.batch = [&](const Job& job, const Batch& batch) {
    counters[job.thread].count(batch.keys().view(), records.lane(job.thread));
  }});
  run_jobs(budget.threads, counters.size(),
           [&](const Job& job) { counters[job.number].empty_into(records.lane(job.number)); });

  u64 done = 0;
  records.drain(
      kMaxU64, 0, std::ranges::any_of(counters, &Counter::has_long_keys) ? 1 : budget.threads,
      [&](const Job& job, const Part& part) {
        counters[job.thread].add_up(part, budget.of(share::kCountSplit) / budget.threads);
      },
      [&, total = records.bytes()](const Job&, const Part& part) {
        budget.report("counting", done += part.bytes(), total);
      });
  Top result{{}, scanner.stats()};
  for (Counter& counter : counters)
    std::ranges::move(counter.leaders(), std::back_inserter(result.keys));
  std::ranges::sort(result.keys, ranks_before);
  result.keys.resize(std::min<u64>(n, result.keys.size()));
  return result;
}

}  // namespace bitsieve
