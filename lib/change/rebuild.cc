// Changing an exact file that does not change in place: it is written anew.
#include <bitsieve/writer.h>

#include "input/key_feed.h"
#include "kinds/describe.h"
#include "kinds/table.h"
#include "lookup/lookup.h"
#include "os/lock_file.h"
#include "sets/interval_sorter.h"

namespace bitsieve {
namespace {

// One rebuild at a time, so that each starts from the result of the last.
std::unique_ptr<Store> wait_for_turn(const fs::path& path, const Input& input,
                                     std::optional<LockFile>& locks,
                                     std::optional<ByteLock>& turn) {
  for (;;) {
    auto store = std::make_unique<Store>(open_filter_file(path, true), find_kind);
    turn.reset();
    turn.emplace(locks.emplace(path).file(), kTurnLock, input.cancel);
    if (locks->file().id() == store->id() && file_id(path) == store->id()) return store;
  }
}

}  // namespace

InputStats rebuild_ranges(const fs::path& file, const Input& input, bool remove,
                          const Resources& resources) {
  Budget budget(resources, file);
  const Store first(file, find_kind);
  const KindOps& kind = ops_of(first);
  if (!kind.is_rebuilt()) kind.refuse(file, Ability::rebuild);
  const Exceptions& exceptions = first.exceptions();
  budget.set_aside(exceptions.memory());
  IntervalSorter changes(budget);
  Scanner scanner(input, {first.scheme(), remove ? Purpose::remove : Purpose::add}, budget);
  const TakeKeys take = [&](unsigned thread, const KeyList& list, const Reject& reject) {
    Admitted admitted(list, {exceptions, remove ? kAbsentKey : kExceptedKey}, reject);
    if (remove) {
      std::array<bool, kBatchKeys> present;
      Lookup(first).answer(list, present.data());
      admitted.sift([&](size_t i) { return present[i] ? nullptr : kAbsentKey; });
    }
    changes.add(thread, admitted.keys());
    for (const Interval& values : admitted.ranges()) changes.add(thread, values);
  };
  scanner.run({.batch = feed_batches(take)});
  const IntervalRun& sorted = changes.finish();

  std::optional<LockFile> locks;
  std::optional<ByteLock> turn;
  const std::unique_ptr<Store> old = wait_for_turn(file, input, locks, turn);
  if (&old->kind() != &kind || old->scheme() != first.scheme() ||
      old->header().exceptions.checksum != first.header().exceptions.checksum) {
    fail(ErrorCode::refused, file, "was replaced meanwhile; run this again");
  }
  Output output(file, budget);
  output.contents = {.header = {},
                     .notes = old->word(Word::notes) & kNoteSealedUnchecked,
                     .exceptions = old->read_exceptions()};
  IntervalSources sources;
  sources.push_back(kind.members(*old, kAnyCount, false));
  sources.push_back(sorted.read());
  kind.write_members(output, *old, remove ? MergeOp::subtract : MergeOp::unite, sources);
  output.terms = {.sources = {{old->id(), old->word(Word::epoch)}}, .succeeds = true};
  commit(output);
  return scanner.stats();
}

}  // namespace bitsieve
