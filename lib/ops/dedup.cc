#include "ops/dedup.h"

#include <bit>

#include "ops/candidates.h"
#include "ops/rounds.h"
#include "ops/staged_change.h"
#include "spill/firsts.h"

namespace bitsieve {
namespace {

// Finds the keys of a round that the file lacks and that have not come earlier in the round.
class NewKeys {
 public:
  NewKeys(const Store& store, const Budget& budget)
      : design_(store.design()),
        budget_(budget),
        half_(halved(budget)),
        lookup_(store, half_),
        occurrences_(std::in_place, budget,
                     Partitioner::Options{.record_bytes = sizeof(Occurrence),
                                          .memory = half_.holding() / 8 * 7,
                                          .lanes = budget.threads}) {}

  const GroupedLookup& lookup() const { return lookup_; }

  // From all threads at once. Returns the number of the first key.
  u64 add(const Job& chunk, const Digests& keys) {
    const u64 first = lookup_.add(chunk.thread, keys);
    std::array<u64, kBatchKeys> identities;
    identify(design_, keys, identities.data());
    std::array<Occurrence, kBatchKeys> records;
    // Keys are numbered as the threads come to them, which is in order only within a chunk.
    for (size_t i = 0; i < keys.size; ++i)
      records[i] = {identities[i], chunk.number << kNumberBits | (first + i)};
    occurrences_->lane(chunk.thread).add(std::span<const Occurrence>(records.data(), keys.size));
    return first;
  }

  // Returns how many are new.
  u64 resolve() {
    lookup_.resolve();
    firsts_.reserve(lookup_.size() / 8 + 8, Buffer::Use::dense);
    std::atomic<u64> count = 0;
    find_firsts(*occurrences_, budget_, half_.working(), [&](std::span<const u64> ranks) {
      u64 absent = 0;
      for (const u64 rank : ranks) {
        const u64 number = rank & ((u64{1} << kNumberBits) - 1);
        bool hit = false;
        lookup_.answers(number, 1, &hit);
        if (hit) continue;
        std::atomic_ref(firsts_.data<u64>()[number / 64])
            .fetch_or(u64{1} << number % 64, std::memory_order_relaxed);
        ++absent;
      }
      count += absent;
    });
    occurrences_.reset();
    return count;
  }

  void answers(u64 first, size_t count, bool* seen) const {
    for (size_t i = 0; i < count; ++i)
      seen[i] = (firsts_.data<u64>()[(first + i) / 64] >> (first + i) % 64 & 1) == 0;
  }

 private:
  static constexpr unsigned kNumberBits = 64 - std::countr_zero(Round::kMostChunks);

  static Budget halved(Budget budget) {
    budget.memory /= 2;
    return budget;
  }

  Design design_;
  const Budget& budget_;
  Budget half_;
  GroupedLookup lookup_;
  std::optional<Partitioner> occurrences_;
  Buffer firsts_;  // A bit for each key: it is new.
};

class Dedup {
 public:
  Dedup(LiveFile& file, const Input& input, const Sink& out)
      : file_(file),
        store_(file.store()),
        out_(out),
        scanner_(input, file.design(), store_.budget(), {.go_on = true}),
        slots_(scanner_.slots()) {}

  InputStats run() {
    scanner_.reader();
    while (!exhausted_) store_.fits_in_memory() ? run_directly() : run_a_round();
    InputStats stats = scanner_.stats();
    stats.selected = printed_;
    return stats;
  }

 private:
  void in_turn(const std::function<void()>& work) {
    file_.session().take_turn(scanner_.input().cancel, [&] {
      work();
      // Whoever has the next turn adds to the last segment of now, or to a later one.
      if (!is_exact(store_.kind())) first_open_segment_ = store_.segments().size() - 1;
    });
  }

  // Until the input ends, or the file outgrows the budget.
  void run_directly() {
    const Candidates::Test test = [&](const Digests& keys, bool* seen) { store_.test(keys, seen); };
    scanner_.run({
        .supply =
            [&](const Job&, Chunk& chunk) {
              if (!store_.fits_in_memory()) return false;
              exhausted_ = !scanner_.next_chunk(chunk);
              return !exhausted_;
            },
        .begin = [&](const Job& job,
                     const Chunk& chunk) { slots_[job.slot].start(chunk, first_open_segment_); },
        .batch = [&](const Job& job,
                     const Batch& batch) { slots_[job.slot].take(file_, batch, test); },
        .end =
            [&](const Job& job) {
              slots_[job.slot].drop_repeats(file_.design());
              slots_[job.slot].prepare();
            },
        .finish =
            [&](const Job& job, const Chunk& chunk) {
              Candidates& fresh = slots_[job.slot];
              header_.before(chunk, out_);
              if (fresh.digests().size == 0) return true;
              in_turn([&] {
                fresh.test_again(store_);
                file_.add_new(fresh.digests(),
                              [&](size_t first, size_t count) { fresh.print(first, count, out_); });
              });
              printed_ += fresh.digests().size;
              return true;
            },
    });
  }

  void run_a_round() {
    const size_t segments = store_.segments().size();
    std::optional<NewKeys> keys(std::in_place, store_, store_.budget());
    const auto gather = [&](const Job& job, const Batch& batch) {
      std::array<bool, kBatchKeys> kept;
      return keys->add(job, file_.admit(
                                batch.keys(), [](size_t, Fault) {}, kept.data()));
    };
    Round round(scanner_, store_.budget());
    round.read(keys->lookup(), gather);
    exhausted_ = round.input_ended();
    in_turn([&] {
      if (store_.segments().size() != segments) {
        keys.emplace(store_, store_.budget());
        round.gather_again(gather);
      }
      print_and_add(round, *keys, keys->resolve());
    });
  }

  void print_and_add(Round& round, const NewKeys& keys, u64 count) {
    u64 room = count;
    const Segment* const segment =
        is_exact(store_.kind()) ? nullptr : &file_.reserve(room, store_.kind() == Kind::bloom);
    StagedChange change(file_, store_.budget());
    const auto finish = [&](const Job& job, const Chunk& chunk) {
      Candidates& fresh = slots_[job.slot];
      const Digests all = fresh.digests();
      const size_t taken = std::min<u64>(room, all.size);
      header_.before(chunk, out_);
      fresh.print(0, taken, out_);
      for (size_t at = 0; at < taken; at += kBatchKeys)
        change.stage(0, all.slice(at, std::min(kBatchKeys, taken - at)));
      room -= taken;
      count -= taken;
      printed_ += taken;
      return taken == all.size;
    };
    // What was printed before a failure is remembered too.
    std::exception_ptr failure;
    try {
      round.answer({
          .begin = [&](const Job& job, const Chunk& chunk) { slots_[job.slot].start(chunk, 0); },
          .batch =
              [&](const Job& job, const Batch& batch) {
                slots_[job.slot].take(file_, batch, [&](const Digests& some, bool* seen) {
                  keys.answers(round.first_key(job), some.size, seen);
                });
              },
          .end = [&](const Job& job) { slots_[job.slot].prepare(); },
          .finish = finish,
      });
    } catch (...) {
      failure = std::current_exception();
    }
    if (segment != nullptr) file_.uncount(*segment, room);
    change.add_new(segment);
    if (failure) std::rethrow_exception(failure);
    if (count != 0) file_.refuse_more(count);
  }

  LiveFile& file_;
  const Store& store_;
  const Sink& out_;
  Scanner scanner_;
  std::vector<Candidates> slots_;
  HeaderEcho header_;
  u64 printed_ = 0;
  bool exhausted_ = false;
  std::atomic<size_t> first_open_segment_ = 0;
};

}  // namespace

InputStats dedup_lines(LiveFile& file, const Input& input, const Sink& out) {
  return Dedup(file, input, out).run();
}

}  // namespace bitsieve
