#include <bitsieve/writer.h>

#include "ops/intake.h"
#include "ops/interval_sorter.h"
#include "os/lock_file.h"

namespace bitsieve {
namespace {

// One rebuild at a time, so that each starts from the result of the last.
std::unique_ptr<Store> wait_for_turn(const fs::path& path, const Input& input,
                                     std::optional<LockFile>& locks,
                                     std::optional<ByteLock>& turn) {
  for (;;) {
    auto store = std::make_unique<Store>(open_filter_file(path, true));
    turn.reset();
    turn.emplace(locks.emplace(path).file(), kTurnLock, input.cancel);
    if (locks->file().id() == store->id() && file_id(path) == store->id()) return store;
  }
}

}  // namespace

InputStats rebuild_ranges(const fs::path& file, const Input& input, bool remove,
                          const Resources& resources) {
  Budget budget(resources, file);
  const Store first(file);
  if (first.kind() != Kind::ranges)
    fail(ErrorCode::invalid_argument, file, ": is not a ranges file");
  const Exceptions& exceptions = first.exceptions();
  budget.set_aside(exceptions.memory());
  IntervalSorter changes(budget);
  Scanner scanner(input, first.design(), budget, {.take_ranges = true});
  scanner.run({.batch = [&](const Job& job, const Batch& batch) {
    const KeyList& list = batch.keys();
    const Digests keys = own_digest_list().digest(first.design(), list.view());
    std::array<bool, kBatchKeys> kept;
    std::fill_n(kept.begin(), keys.size, true);
    if (remove) first.test(keys, kept.data());
    first.apply_exceptions(list.view(), kept.data());
    for (size_t i = 0; i < keys.size; ++i) {
      if (!kept[i]) batch.reject(list.item_of(i), remove ? kAbsentKey : kExceptedKey);
    }
    changes.add(job.thread, own_digest_list().select(keys, kept.data(), true));
    for (const RangeKey& range : list.ranges()) {
      exceptions.cut_out(range.values,
                         [&](const Interval& rest) { changes.add(job.thread, rest); });
    }
  }});
  const IntervalRun& sorted = changes.finish();

  std::optional<LockFile> locks;
  std::optional<ByteLock> turn;
  const std::unique_ptr<Store> old = wait_for_turn(file, input, locks, turn);
  if (old->design() != first.design() ||
      old->header().exceptions.checksum != first.header().exceptions.checksum) {
    fail(ErrorCode::refused, file, ": was replaced meanwhile; run this again");
  }
  Output output(file, budget);
  output.contents = {.header = {.design = old->design()},
                     .notes = old->word(Word::notes) & kNoteSealedUnchecked,
                     .exceptions = old->read_exceptions()};
  IntervalSources sources;
  sources.push_back(members_of(*old));
  sources.push_back(sorted.read());
  write_combined(output, remove ? MergeOp::subtract : MergeOp::unite, sources, budget);
  output.terms = {.sources = {{old->id(), old->word(Word::epoch)}}, .succeeds = true};
  output.commit();
  return scanner.stats();
}

}  // namespace bitsieve
