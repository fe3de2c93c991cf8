#include <bit>

#include "cells/staged_change.h"
#include "change/changer.h"
#include "kinds/kind.h"
#include "spill/firsts.h"
#include "text/candidates.h"
#include "text/rounds.h"

namespace bitsieve {
namespace {

// Finds the keys of a round that the file lacks and that have not come earlier in the round.
class NewKeys {
 public:
  NewKeys(const Store& store, const Budget& budget)
      : scheme_(store.scheme()),
        budget_(budget),
        half_(budget.halved()),
        lookup_(ops_of(store).group(store, half_)),
        occurrences_(std::in_place, budget,
                     Partitioner::Options{.record_bytes = sizeof(Occurrence),
                                          .memory = half_.of(share::kLookups),
                                          .lanes = budget.threads}) {}

  const GroupedLookup& lookup() const { return *lookup_; }

  // From all threads at once. Returns the number of the first key.
  u64 add(const Job& chunk, const HashedKeys& keys) {
    const u64 first = lookup_->add(chunk.thread, keys);
    std::array<u64, kBatchKeys> identities;
    identify(scheme_, keys, identities.data());
    std::array<Occurrence, kBatchKeys> records;
    // Keys are numbered as the threads come to them, which is in order only within a chunk.
    for (size_t i = 0; i < keys.size; ++i)
      records[i] = {identities[i], chunk.number << kNumberBits | (first + i)};
    occurrences_->lane(chunk.thread).add(std::span<const Occurrence>(records.data(), keys.size));
    return first;
  }

  // Returns how many are new.
  u64 resolve() {
    lookup_->resolve();
    firsts_ = BitSet(lookup_->size(), Buffer::Use::dense);
    std::atomic<u64> count = 0;
    find_firsts(*occurrences_, budget_, budget_.of(share::kFirsts),
                [&](std::span<const u64> ranks) {
                  u64 absent = 0;
                  for (const u64 rank : ranks) {
                    const u64 number = rank & ((u64{1} << kNumberBits) - 1);
                    bool hit = false;
                    lookup_->answers(number, 1, &hit);
                    if (hit) continue;
                    firsts_.insert(number);
                    ++absent;
                  }
                  count += absent;
                });
    occurrences_.reset();
    return count;
  }

  void answers(u64 first, size_t count, bool* seen) const {
    firsts_.read(first, count, false, seen);
  }

 private:
  static constexpr unsigned kNumberBits = 64 - std::countr_zero(Round::kMostChunks);

  KeyScheme scheme_;
  const Budget& budget_;
  Budget half_;
  std::unique_ptr<GroupedLookup> lookup_;
  std::optional<Partitioner> occurrences_;
  BitSet firsts_;  // The keys that are new.
};

class Dedup {
 public:
  Dedup(Editor& editor, const Input& input, const Sink& out)
      : editor_(editor),
        store_(editor.store()),
        out_(out),
        scanner_(input, {store_.scheme(), Purpose::dedup}, store_.budget()),
        slots_(scanner_.slots()) {}

  InputStats run() {
    while (!scanner_.exhausted()) store_.fits_in_memory() ? run_directly() : run_a_round();
    InputStats stats = scanner_.stats();
    stats.selected = printed_;
    return stats;
  }

 private:
  void in_turn(const std::function<void()>& work) {
    editor_.file().take_turn(scanner_.input().cancel, [&] {
      work();
      // Whoever has the next turn adds to the last segment of now, or to a later one.
      if (store_.scheme().is_hashed()) first_open_segment_ = store_.segments().size() - 1;
    });
  }

  // Until the input ends, or the file outgrows the budget.
  void run_directly() {
    const Candidates::Test test = [&](const HashedKeys& keys, bool* seen) {
      store_.test(keys, seen);
    };
    scanner_.run({
        .supply = scanner_.until([&](const Job&) { return !store_.fits_in_memory(); }, false),
        .begin = [&](const Job& job,
                     const Chunk& chunk) { slots_[job.slot].start(chunk, first_open_segment_); },
        .batch = [&](const Job& job,
                     const Batch& batch) { slots_[job.slot].take(editor_, batch, test); },
        .end =
            [&](const Job& job) {
              slots_[job.slot].drop_repeats(store_.scheme());
              slots_[job.slot].prepare();
            },
        .finish =
            [&](const Job& job, const Chunk& chunk) {
              Candidates& fresh = slots_[job.slot];
              header_.before(chunk, out_);
              if (fresh.keys().size == 0) return true;
              in_turn([&] {
                fresh.test_again(store_);
                editor_.add_new(fresh.keys(), [&](size_t first, size_t count) {
                  fresh.print(first, count, out_);
                });
              });
              printed_ += fresh.keys().size;
              return true;
            },
    });
  }

  void run_a_round() {
    const size_t segments = store_.segments().size();
    std::optional<NewKeys> keys(std::in_place, store_, store_.budget());
    const auto gather = [&](const Job& job, const Batch& batch) {
      return keys->add(job,
                       Admitted(batch.keys(), editor_.admission(), [](size_t, Fault) {}).keys());
    };
    Round round(scanner_, store_.budget());
    round.read(gather, [&] { return keys->lookup().is_full(); });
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
    const Segment* const segment = editor_.reserve_most(room);
    StagedChange change(editor_);
    const auto finish = [&](const Job& job, const Chunk& chunk) {
      Candidates& fresh = slots_[job.slot];
      const HashedKeys all = fresh.keys();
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
                slots_[job.slot].take(editor_, batch, [&](const HashedKeys& some, bool* seen) {
                  keys.answers(round.first_key(job), some.size, seen);
                });
              },
          .end = [&](const Job& job) { slots_[job.slot].prepare(); },
          .finish = finish,
      });
    } catch (...) {
      failure = std::current_exception();
    }
    if (segment != nullptr) editor_.uncount(*segment, room);
    change.add_new(segment);
    if (failure) std::rethrow_exception(failure);
    if (count != 0) editor_.refuse_more(count);
  }

  Editor& editor_;
  const Store& store_;
  const Sink& out_;
  Scanner scanner_;
  std::vector<Candidates> slots_;
  HeaderEcho header_;
  u64 printed_ = 0;
  std::atomic<size_t> first_open_segment_ = 0;
};

}  // namespace

InputStats Writer::dedup(const Input& input, const Sink& out) {
  return Dedup(impl().changer->editor(), input, out).run();
}

}  // namespace bitsieve
