// Answers files of keys.
#include "ops/backlog.h"
#include "ops/filter.h"
#include "ops/grouped_lookup.h"
#include "ops/intake.h"
#include "ops/printer.h"

namespace bitsieve {
namespace {

class Query {
 public:
  Query(const Filter::Impl& filter, const Input& input, const QueryOptions& options,
        const Sink& out)
      : filter_(filter),
        options_(options),
        out_(out),
        budget_(filter.store()->budget()),
        scanner_(input, filter.design(), budget_, {.go_on = true}),
        slots_(scanner_.slots()) {}

  void answer_input() {
    scanner_.reader();
    while (!exhausted_ && (is_large(filter_.store()) ? answer_grouped() : answer_directly()))
      continue;
  }

  void answer_keys(std::span<const std::string> keys, const Input& input) {
    const Dialect plain = line_dialect(input, filter_.design().rule, "(-e)");
    const auto dialect = std::make_shared<const Dialect>(plain);
    std::string text;
    for (const std::string& key : keys) (text += key) += plain.terminator();
    answer([&](const Job& job, Chunk& chunk) {
      if (job.number != 0) return false;
      chunk.size = text.copy(chunk.make_room(text.size()), text.size());
      chunk.dialect = dialect;
      chunk.first = true;
      slots_[job.slot].store = filter_.store();
      return true;
    });
  }

  InputStats stats() const {
    InputStats stats = scanner_.stats();
    stats.selected = selected_;
    return stats;
  }

 private:
  struct Slot {
    std::shared_ptr<const Store> store;
    Backlog::Item deferred;
    size_t batch = 0;
    Printer printer;
  };
  using Supply = std::function<bool(const Job&, Chunk&)>;

  static bool is_large(const std::shared_ptr<const Store>& store) {
    return GroupedLookup::suits(*store);
  }

  // Each of these three returns false if the query has what it wanted.
  bool answer(const Supply& supply, const GroupedLookup* round = nullptr) {
    return scanner_.run({
        .supply = supply,
        .begin =
            [&](const Job& job, const Chunk& chunk) {
              Slot& slot = slots_[job.slot];
              slot.printer.start(chunk);
              slot.batch = 0;
              if (round != nullptr) slot.deferred.require_same(chunk);
            },
        .batch = [&](const Job& job,
                     const Batch& batch) { answer_batch(slots_[job.slot], batch, round); },
        .finish =
            [&](const Job& job, const Chunk& chunk) {
              Slot& slot = slots_[job.slot];
              slot.store = nullptr;
              if (options_.print == Print::lines) header_.before(chunk, out_);
              if (!slot.printer.text().empty()) out_(slot.printer.text());
              selected_ += slot.printer.selected();
              return !(options_.stop_at_first && selected_ != 0);
            },
    });
  }

  bool answer_directly() {
    bool swapped_for_large = false;
    return answer([&](const Job& job, Chunk& chunk) {
      if (swapped_for_large) return false;
      exhausted_ = !scanner_.next_chunk(chunk);
      slots_[job.slot].store = filter_.store();
      swapped_for_large = is_large(slots_[job.slot].store);
      return !exhausted_;
    });
  }

  // The lookups of one file as it was at one moment.
  struct Round {
    Round(std::shared_ptr<const Store> file, const Budget& budget)
        : store(std::move(file)), segments(store->segments().size()), lookup(*store, budget) {}

    std::shared_ptr<const Store> store;
    size_t segments;
    GroupedLookup lookup;
  };

  // Puts the chunks' keys in the round, and the chunks in the backlog. `again`: they come from
  // there.
  void gather(const Supply& supply, Round& round, Backlog& backlog, bool again) {
    scanner_.run({
        .supply = supply,
        .begin =
            [&](const Job& job, const Chunk& chunk) {
              Backlog::Item& item = slots_[job.slot].deferred;
              if (!again) item = backlog.keep(chunk);
              if (again) item.require_same(chunk);
              item.first_keys.clear();
            },
        .batch =
            [&](const Job& job, const Batch& batch) {
              const Digests keys =
                  own_digest_list().digest(round.store->design(), batch.keys().view());
              slots_[job.slot].deferred.first_keys.push_back(round.lookup.add(job.thread, keys));
            },
        .finish =
            [&](const Job& job, const Chunk&) {
              backlog.push(std::move(slots_[job.slot].deferred));
              return true;
            },
        .rehearsal = true,
    });
  }

  bool answer_grouped() {
    std::optional<Round> round(std::in_place, filter_.store(), budget_);
    Backlog backlog(budget_);
    std::exception_ptr failure;
    u64 bytes = 0;
    const auto read_on = [&](const Job& job, Chunk& chunk) {
      const GroupedLookup& lookup = round->lookup;
      const bool full =
          lookup.size() >= lookup.room() || backlog.bytes_on_disk() > lookup.disk_room();
      if (job.number != 0 && (full || !worth_waiting(bytes, lookup))) return false;
      exhausted_ = !scanner_.next_chunk(chunk);
      bytes += chunk.size;
      return !exhausted_;
    };
    try {
      gather(read_on, *round, backlog, false);
    } catch (const Error& error) {
      // What came before a broken input is answered, as it is when the file fits.
      if (error.code() != ErrorCode::bad_key) throw;
      failure = std::current_exception();
    }
    const u64 chunks = backlog.size();
    const auto recall = [&](const Job& job, Chunk& chunk) {
      if (job.number == chunks) return false;
      slots_[job.slot].store = round->store;
      slots_[job.slot].deferred = backlog.pop(chunk);
      budget_.report("answering", job.number * ChunkReader::kChunkBytes,
                     chunks * ChunkReader::kChunkBytes);
      return true;
    };
    // The last keys may have been added after the file grew, or be meant for its successor.
    if (auto now = filter_.store();
        now != round->store || now->segments().size() != round->segments) {
      gather(recall, round.emplace(std::move(now), budget_), backlog, true);
    }
    round->lookup.resolve();
    const bool go_on = answer(recall, &round->lookup);
    if (failure && go_on) std::rethrow_exception(failure);
    return go_on;
  }

  bool worth_waiting(u64 bytes, const GroupedLookup& round) {
    // With -q, an early round may hold the answer.
    if (options_.stop_at_first && round.size() > scanner_.stats().keys) return false;
    return scanner_.reader().ready(GroupedLookup::patience_in_milliseconds(bytes));
  }

  void answer_batch(Slot& slot, const Batch& batch, const GroupedLookup* round) const {
    const Store& store = *slot.store;
    const KeyList& keys = batch.keys();
    std::array<bool, kBatchKeys> hits;
    if (round != nullptr) {
      round->answers(slot.deferred.first_keys[slot.batch++], keys.view().size, hits.data());
    } else {
      store.test(own_digest_list().digest(store.design(), keys.view()), hits.data());
    }
    store.apply_exceptions(keys.view(), hits.data());
    // A record without a valid key is neither present nor absent.
    for (size_t i = 0, size = keys.view().size; options_.invert && i < size; ++i)
      hits[i] = !hits[i];
    keys.spread(hits.data());
    slot.printer.count(batch, hits.data());
    if (options_.print == Print::lines) slot.printer.lines(batch, hits.data());
    if (options_.print == Print::answers) slot.printer.answers(batch, hits.data());
  }

  const Filter::Impl& filter_;
  QueryOptions options_;
  const Sink& out_;
  Budget budget_;
  Scanner scanner_;
  std::vector<Slot> slots_;
  HeaderEcho header_;
  u64 selected_ = 0;
  bool exhausted_ = false;
};

}  // namespace

InputStats Filter::query(const Input& input, const QueryOptions& options, const Sink& out) const {
  Query query(*impl_, input, options, out);
  query.answer_input();
  return query.stats();
}

InputStats Filter::query(std::span<const std::string> keys, const Input& reporting,
                         const QueryOptions& options, const Sink& out) const {
  Query query(*impl_, reporting, options, out);
  query.answer_keys(keys, reporting);
  return query.stats();
}

}  // namespace bitsieve
