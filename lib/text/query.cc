// Answers files of keys.
#include "lookup/filter.h"
#include "lookup/lookup.h"
#include "text/printer.h"
#include "text/rounds.h"

namespace bitsieve {
namespace {

// Of a record: the greatest of its keys'. So a bad key keeps it from counting as absent.
enum class Verdict : u8 { no_key, absent, bad, present };

class Query {
 public:
  Query(const CurrentFile& filter, const Input& input, const QueryOptions& options, const Sink& out)
      : filter_(filter),
        options_(options),
        out_(out),
        budget_(filter.store()->budget()),
        scanner_(input, {filter.store()->scheme(), Purpose::query}, budget_),
        slots_(scanner_.slots()) {}

  void answer_input() {
    while (!scanner_.exhausted() &&
           (filter_.store()->fits_in_memory() ? answer_directly() : answer_grouped()))
      continue;
  }

  void answer_keys(std::span<const std::string> keys) {
    for (Slot& slot : slots_) slot.store = filter_.store();
    scanner_.run(answering(scanner_.lines_of(keys)));
  }

  InputStats finish() {
    print_count();
    InputStats stats = scanner_.stats();
    stats.selected = selected_;
    return stats;
  }

 private:
  struct Slot {
    std::shared_ptr<const Store> store;
    Printer printer;
    Verdict unfinished = Verdict::no_key;  // Of a record that goes on in the next batch.
  };

  // `round` is null unless the batches have been gathered in it for `grouped`.
  Scanner::Stages answering(const Scanner::Supply& supply, Round* round = nullptr,
                            const Lookup* grouped = nullptr) {
    return {
        .supply = supply,
        .begin = [this](
                     const Job& job,
                     const Chunk& chunk) { slots_[job.slot].printer.start(chunk, is_labelled()); },
        .batch =
            [=, this](const Job& job, const Batch& batch) {
              if (round != nullptr)
                return answer_batch(job, batch, *grouped, round->first_key(job));
              answer_batch(job, batch, Lookup(*slots_[job.slot].store), 0);
            },
        .finish =
            [this](const Job& job, const Chunk& chunk) {
              Slot& slot = slots_[job.slot];
              slot.store = nullptr;
              print(chunk, slot.printer);
              selected_ += slot.printer.selected();
              return !(options_.stop_at_first && selected_ != 0);
            },
    };
  }

  bool is_labelled() const {
    return options_.print == Print::lines && (options_.with_name || options_.with_line_number);
  }

  std::string label(u64 line) const {
    return (options_.with_name ? name_ + ':' : "") +
           (options_.with_line_number ? std::to_string(line) + ':' : "");
  }

  void print_count() {
    if (options_.print == Print::counts && !name_.empty())
      out_(phrase("{}:{}\n", name_, selected_ - selected_before_));
    selected_before_ = selected_;
  }

  void print(const Chunk& chunk, const Printer& printer) {
    if (chunk.first) {
      print_count();
      name_ = chunk.dialect->name;
    }
    if (!is_labelled()) {
      if (options_.print == Print::lines) header_.before(chunk, out_);
      return printer.print(out_);
    }
    header_.before(chunk, [&](std::string_view header) {
      out_(label(scanner_.first_line() - std::max<u64>(1, std::ranges::count(header, '\n')))
               .append(header));
    });
    LineCounter lines(chunk, scanner_.first_line());
    printer.print_labelled(
        [&](std::string_view line) {
          return label(options_.with_line_number ? lines.line_at(line.data() - chunk.text().data())
                                                 : 0);
        },
        out_);
  }

  // Each of these two returns false if the query has what it wanted.
  bool answer_directly() {
    bool swapped_for_large = false;
    const Scanner::Supply read =
        scanner_.until([&](const Job&) { return swapped_for_large; }, false);
    return scanner_.run(answering([&](const Job& job, Chunk& chunk) {
      if (!read(job, chunk)) return false;
      slots_[job.slot].store = filter_.store(/*at_once=*/true);
      swapped_for_large = !slots_[job.slot].store->fits_in_memory();
      return true;
    }));
  }

  bool answer_grouped() {
    std::shared_ptr<const Store> store = filter_.store();
    const size_t segments = store->segments().size();
    std::optional<Lookup> lookup(std::in_place, *store, budget_);
    const auto gather = [&](const Job& job, const Batch& batch) {
      return lookup->gather(job.thread, batch.keys());
    };
    Round round(scanner_, budget_);
    // With -q, an early round may hold the answer.
    round.read(gather, [&] {
      return lookup->groups().is_full() ||
             (options_.stop_at_first && lookup->groups().size() > scanner_.stats().keys);
    });
    // The last keys may have been added after the file grew, or be meant for its successor.
    if (auto now = filter_.store(/*at_once=*/true);
        now != store || now->segments().size() != segments) {
      lookup.emplace(*now, budget_);
      store = std::move(now);
      round.gather_again(gather);
    }
    lookup->resolve();
    return round.answer(answering({}, &round, &*lookup));
  }

  void answer_batch(const Job& job, const Batch& batch, const Lookup& lookup, u64 first) {
    Slot& slot = slots_[job.slot];
    const KeyList& keys = batch.keys();
    std::array<bool, kBatchKeys> hits;
    lookup.answer(keys, hits.data(), first);
    // A record without a valid key is neither present nor absent.
    std::array<bool, kBatchKeys> unanswered;
    if (batch.is_one_to_one()) {
      for (size_t i = 0, size = keys.view().size; options_.invert && i < size; ++i)
        hits[i] = !hits[i];
      keys.spread(hits.data());
      if (options_.print == Print::answers) std::fill_n(unanswered.begin(), batch.records(), false);
      for (const Skip& skip : keys.skips()) unanswered[skip.item] = true;
    } else {
      keys.spread(hits.data());
      choose_records(batch, slot.unfinished, hits.data(), unanswered.data());
    }
    slot.printer.count(batch, hits.data());
    if (options_.print == Print::lines) slot.printer.lines(batch, hits.data());
    if (options_.print == Print::answers)
      slot.printer.answers(batch, hits.data(), unanswered.data());
  }

  // Turns a hit for each item into a choice for each record.
  void choose_records(const Batch& batch, Verdict& unfinished, bool* hits, bool* unanswered) const {
    std::array<Verdict, kBatchKeys> items;
    for (size_t i = 0; i < batch.items(); ++i)
      items[i] = hits[i] ? Verdict::present : Verdict::absent;
    for (const Skip& skip : batch.keys().skips())
      items[skip.item] = is_error(skip.fault) ? Verdict::bad : Verdict::no_key;
    std::array<Verdict, kBatchKeys + 1> records{unfinished};
    for (size_t i = 0; i < batch.items(); ++i)
      records[batch.record_of(i)] = std::max(records[batch.record_of(i)], items[i]);
    unfinished = records[batch.records()];
    for (size_t i = 0; i < batch.records(); ++i) {
      hits[i] = records[i] == (options_.invert ? Verdict::absent : Verdict::present);
      unanswered[i] = records[i] == Verdict::no_key || records[i] == Verdict::bad;
    }
  }

  const CurrentFile& filter_;
  QueryOptions options_;
  const Sink& out_;
  Budget budget_;
  Scanner scanner_;
  std::vector<Slot> slots_;
  HeaderEcho header_;
  u64 selected_ = 0;
  std::string name_;  // Of the present input.
  u64 selected_before_ = 0;
};

}  // namespace

InputStats Filter::query(const Input& input, const QueryOptions& options, const Sink& out) const {
  Query query(*impl_, input, options, out);
  query.answer_input();
  return query.finish();
}

InputStats Filter::query(std::span<const std::string> keys, const Input& reporting,
                         const QueryOptions& options, const Sink& out) const {
  Query query(*impl_, reporting, options, out);
  query.answer_keys(keys);
  return query.finish();
}

}  // namespace bitsieve
