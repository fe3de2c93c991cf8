// Answers files of keys.
#include <deque>

#include "hash/checksum.h"
#include "ops/filter.h"
#include "ops/grouped_lookup.h"
#include "ops/intake.h"
#include "ops/printer.h"

namespace bitsieve {
namespace {

// A chunk that waits for its round to be answered.
struct Deferred {
  std::shared_ptr<const Dialect> dialect;
  bool first;
  Fault overflow;
  // Its text is read again from its file if it has one, and else kept in the spool.
  std::shared_ptr<const File> file;
  u64 offset;
  size_t size;
  u64 checksum;
  Extent copy;
  std::vector<u64> first_keys;  // Of its batches.
};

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
    Deferred deferred;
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
              if (round != nullptr && chunk.file &&
                  checksum(chunk.text().data(), chunk.size) != slot.deferred.checksum) {
                fail(ErrorCode::io, chunk.dialect->name, ": changed while it was read");
              }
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

  bool answer_grouped() {
    std::shared_ptr<const Store> store;
    std::optional<GroupedLookup> round;
    Spool spool(budget_, budget_.holding() / 8);
    std::deque<Deferred> waiting;
    std::exception_ptr failure;
    u64 round_bytes = 0;
    const auto supply = [&](const Job&, Chunk& chunk) {
      if (round && (round->size() >= round->room() || spool.bytes_on_disk() > round->disk_room() ||
                    !worth_waiting(round_bytes, *round))) {
        return false;
      }
      exhausted_ = !scanner_.next_chunk(chunk);
      round_bytes += chunk.size;
      // The file is chosen after the wait for input, so that a swap meanwhile is followed.
      if (!round) round.emplace(*(store = filter_.store()), budget_);
      return !exhausted_;
    };
    try {
      scanner_.run({
          .supply = supply,
          .begin = [&](const Job& job,
                       const Chunk& chunk) { slots_[job.slot].deferred = defer(chunk, spool); },
          .batch =
              [&](const Job& job, const Batch& batch) {
                const Digests keys = own_digest_list().digest(store->design(), batch.keys().view());
                slots_[job.slot].deferred.first_keys.push_back(round->add(job.thread, keys));
              },
          .finish =
              [&](const Job& job, const Chunk&) {
                waiting.push_back(std::move(slots_[job.slot].deferred));
                return true;
              },
          .rehearsal = true,
      });
    } catch (const Error& error) {
      // What came before a broken input is answered, as it is when the file fits.
      if (error.code() != ErrorCode::bad_key || !round) throw;
      failure = std::current_exception();
    }
    round->resolve();
    const bool go_on = answer(
        [&](const Job& job, Chunk& chunk) {
          if (waiting.empty()) return false;
          Slot& slot = slots_[job.slot];
          slot.store = store;
          slot.deferred = std::move(waiting.front());
          waiting.pop_front();
          if (waiting.size() > kChunksAhead) spool.will_fetch(waiting[kChunksAhead].copy);
          recall(slot.deferred, spool, chunk);
          budget_.report("answering", job.number * ChunkReader::kChunkBytes,
                         (job.number + waiting.size() + 1) * ChunkReader::kChunkBytes);
          return true;
        },
        &*round);
    if (failure && go_on) std::rethrow_exception(failure);
    return go_on;
  }

  bool worth_waiting(u64 bytes, const GroupedLookup& round) {
    // With -q, an early round may hold the answer.
    if (options_.stop_at_first && round.size() > scanner_.stats().keys) return false;
    return scanner_.reader().ready(GroupedLookup::patience_in_milliseconds(bytes));
  }

  static Deferred defer(const Chunk& chunk, Spool& spool) {
    Deferred deferred{chunk.dialect,
                      chunk.first,
                      chunk.overflow,
                      chunk.file,
                      chunk.offset,
                      chunk.size,
                      0,
                      {},
                      {}};
    if (chunk.file) {
      deferred.checksum = checksum(chunk.text().data(), chunk.size);
    } else if (chunk.size != 0) {
      deferred.copy = spool.keep(chunk.text().data(), chunk.size);
    }
    return deferred;
  }

  static void recall(const Deferred& deferred, const Spool& spool, Chunk& chunk) {
    chunk.dialect = deferred.dialect;
    chunk.first = deferred.first;
    chunk.overflow = deferred.overflow;
    chunk.file = deferred.file;
    chunk.offset = deferred.offset;
    chunk.size = deferred.size;
    if (chunk.file || chunk.size == 0) return;
    char* const text = chunk.make_room(chunk.size);
    const std::span<const u8> copy = spool.fetch(deferred.copy, chunk.buffer);
    if (copy.data() != chunk.buffer.data()) std::memcpy(text, copy.data(), copy.size());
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

  static constexpr size_t kChunksAhead = 8;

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
