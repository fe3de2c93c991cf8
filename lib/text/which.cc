// Says for files of keys which files hold each.
#include "labels/list_names.h"
#include "lookup/filter_set.h"
#include "lookup/lookup.h"
#include "text/name_printer.h"
#include "text/printer.h"
#include "text/rounds.h"

namespace bitsieve {
namespace {

using CatalogNow = std::function<std::shared_ptr<const Catalog>(bool at_once)>;

// Under several rules, records are cut as for text.
Reading reading_for(const Catalog& catalog) {
  if (catalog.spellings().size() == 1) return {catalog.spellings().front(), Purpose::query};
  return {.scheme = {}, .purpose = Purpose::query, .has_other_rules = true};
}

// Files that are read in one pass over a round: those that fit in memory together, or one that does
// not.
struct Pass {
  std::vector<Catalog::Group> groups;
  u64 bytes = 0;
};

std::vector<Pass> plan_passes(const Catalog& catalog, u64 room) {
  std::vector<Pass> passes(1);
  for (const Catalog::Group& group : catalog.groups()) {
    bool is_begun = false;
    for (const NumberedStore& file : group.files) {
      const u64 bytes = file.store->end();
      if (passes.back().bytes != 0 && passes.back().bytes + bytes > room) passes.emplace_back();
      Pass& pass = passes.back();
      if (!std::exchange(is_begun, true) || pass.groups.empty())
        pass.groups.push_back({group.spelling, {}});
      pass.groups.back().files.push_back(file);
      pass.bytes += bytes;
    }
  }
  return passes;
}

class Which {
 public:
  Which(CatalogNow now, Budget budget, const Input& input, const WhichOptions& options,
        const Sink& out)
      : now_(std::move(now)),
        catalog_(now_(false)),
        budget_(std::move(budget)),
        options_(options),
        out_(out),
        scanner_(input, reading_for(*catalog_), budget_),
        lanes_(budget_.threads),
        slots_(scanner_.slots()) {
    require(options.print != Print::answers, "`which` prints lines, counts or nothing");
  }

  void answer_input() {
    while (!scanner_.exhausted() && (fits() ? answer_directly() : answer_in_passes())) continue;
  }

  void answer_keys(std::span<const std::string> keys) {
    scanner_.run(answering(
        [&, lines = scanner_.lines_of(keys)](const Job& job, Chunk& chunk) {
          slots_[job.slot].start(catalog_, options_.print, budget_);
          return lines(job, chunk);
        },
        directly()));
  }

  InputStats finish() {
    if (options_.print == Print::counts) {
      for (const std::string& name : *catalog_->names()) counts_.emplace(name, 0);
      std::string text;
      for (const auto& [name, count] : counts_)
        text += phrase("{}\t{}\n", count, escaped_name(name));
      out_(text);
    }
    InputStats stats = scanner_.stats();
    stats.selected = selected_;
    return stats;
  }

 private:
  struct alignas(kLineBytes) Lane {
    Spellings spellings;
    Findings found;
    Buffer scratch;
  };
  // Fills the lane's findings.
  using Find = std::function<void(const Job&, const Catalog&, Lane&)>;

  bool fits() const {
    u64 bytes = 0;
    for (const auto& store : catalog_->stores()) bytes += store->end();
    return bytes <= budget_.map_room;
  }

  Lane& read(const Job& job, const Catalog& catalog, const Batch& batch) {
    Lane& lane = lanes_[job.thread];
    lane.spellings.read(
        catalog, [&](KeyList& list) { batch.parse_into(list); }, &batch.keys());
    lane.found.clear();
    return lane;
  }

  static void match(std::span<const Catalog::Group> groups, Lane& lane) {
    for (const Catalog::Group& group : groups)
      lane.spellings.match(group.spelling, group.files, lane.found);
  }

  static Find directly() {
    return [](const Job&, const Catalog& catalog, Lane& lane) { match(catalog.groups(), lane); };
  }

  // The slot's printer has been started before each batch comes.
  Scanner::Stages answering(Scanner::Supply supply, const Find& find) {
    return {
        .supply = std::move(supply),
        .batch =
            [this, find](const Job& job, const Batch& batch) {
              NamePrinter& printer = slots_[job.slot];
              Lane& lane = read(job, printer.catalog(), batch);
              if (printer.catalog().spellings().size() != 1) {
                for (const u32 item : lane.spellings.unfit()) {
                  if (batch.has_text(item))
                    batch.reject(item, "fits the key rule of none of the files");
                }
              }
              find(job, printer.catalog(), lane);
              printer.add(batch, lane.found);
            },
        .finish =
            [this](const Job& job, const Chunk& chunk) {
              NamePrinter& printer = slots_[job.slot];
              if (options_.print == Print::lines) {
                header_.before(chunk, [&](std::string_view header) {
                  out_((chunk.dialect->zeek_fields.empty() ? "lists\t" : "") + std::string(header));
                });
                printer.print(out_);
              } else {
                printer.count(counts_);
              }
              selected_ += printer.selected();
              return !(options_.stop_at_first && selected_ != 0);
            },
    };
  }

  // Each of these two returns false if the job has what it wanted.
  bool answer_directly() {
    bool swapped_for_large = false;
    const Scanner::Supply next =
        scanner_.until([&](const Job&) { return swapped_for_large; }, false);
    return scanner_.run(answering(
        [&](const Job& job, Chunk& chunk) {
          if (!next(job, chunk)) return false;
          if (const auto before = std::exchange(catalog_, now_(true)); before != catalog_)
            swapped_for_large = !fits();
          slots_[job.slot].start(catalog_, options_.print, budget_);
          return true;
        },
        directly()));
  }

  bool answer_in_passes() {
    Round round(scanner_, budget_);
    const u64 passes_before = plan_passes(*catalog_, budget_.map_room).size();
    std::atomic<u64> keys = 0;
    std::atomic<u64> batches = 0;
    round.read(
        [&](const Job&, const Batch& batch) {
          keys += batch.items();
          return batches++;
        },
        [&] {
          return keys >= budget_.of(share::kAnswers) ||
                 batches * passes_before * 2 * sizeof(Extent) >= budget_.of(share::kFindings) ||
                 (options_.stop_at_first && keys > scanner_.stats().keys);
        });
    catalog_ = now_(true);
    const std::vector<Pass> passes = plan_passes(*catalog_, budget_.map_room);
    Spool spool(budget_, budget_.of(share::kFindings));
    // For each chunk, what each pass has found in each of its batches.
    std::vector<std::vector<Extent>> kept(round.chunks());
    for (const Pass& pass : passes) {
      run_pass(round, pass, [&](const Job& job, const Findings& found) {
        const std::vector<u8> bytes = found.runs.empty() ? std::vector<u8>() : found.pack();
        kept[job.number].push_back(bytes.empty() ? Extent()
                                                 : spool.keep(bytes.data(), bytes.size()));
      });
    }
    Scanner::Stages stages = answering({}, [&](const Job& job, const Catalog&, Lane& lane) {
      const std::vector<Extent>& own = kept[job.number];
      for (size_t at = round.first_key(job); at < own.size(); at += own.size() / passes.size()) {
        if (own[at].size() != 0) lane.found.unpack(spool.fetch(own[at], lane.scratch));
      }
    });
    stages.begin = [&](const Job& job, const Chunk&) {
      slots_[job.slot].start(catalog_, options_.print, budget_);
    };
    return round.answer(stages);
  }

  void run_pass(Round& round, const Pass& pass,
                const std::function<void(const Job&, const Findings&)>& keep) {
    if (pass.bytes <= budget_.map_room) {
      round.revisit([&](const Job& job, const Batch& batch, size_t) {
        Lane& lane = read(job, *catalog_, batch);
        match(pass.groups, lane);
        keep(job, lane.found);
      });
    } else {
      const size_t spelling = pass.groups.front().spelling;
      const NumberedStore file = pass.groups.front().files.front();
      const Lookup lookup(*file.store, budget_);
      std::vector<std::vector<u64>> firsts(round.chunks());
      round.revisit([&](const Job& job, const Batch& batch, size_t) {
        firsts[job.number].push_back(
            lookup.gather(job.thread, read(job, *catalog_, batch).spellings[spelling]));
      });
      lookup.resolve();
      round.revisit([&](const Job& job, const Batch& batch, size_t place) {
        Lane& lane = read(job, *catalog_, batch);
        std::array<bool, kBatchKeys> hits;
        lookup.answer(lane.spellings[spelling], hits.data(), firsts[job.number][place]);
        lane.spellings.match_hits(spelling, file, hits.data(), lane.found);
        keep(job, lane.found);
      });
    }
    for (const Catalog::Group& group : pass.groups) {
      for (const NumberedStore& file : group.files) file.store->release();
    }
  }

  CatalogNow now_;
  std::shared_ptr<const Catalog> catalog_;
  Budget budget_;
  WhichOptions options_;
  const Sink& out_;
  Scanner scanner_;
  std::vector<Lane> lanes_;
  std::vector<NamePrinter> slots_;
  HeaderEcho header_;
  std::map<std::string, u64> counts_;
  u64 selected_ = 0;
};

}  // namespace

InputStats FilterSet::which(const Input& input, const WhichOptions& options,
                            const Sink& out) const {
  Which job([this](bool at_once) { return impl_->catalog(at_once); }, impl_->budget(), input,
            options, out);
  job.answer_input();
  return job.finish();
}

InputStats FilterSet::which(std::span<const std::string> keys, const Input& reporting,
                            const WhichOptions& options, const Sink& out) const {
  Which job([this](bool at_once) { return impl_->catalog(at_once); }, impl_->budget(), reporting,
            options, out);
  job.answer_keys(keys);
  return job.finish();
}

}  // namespace bitsieve
