// Changing an exact file that does not change in place: it is written anew.
#include "change/changer.h"
#include "kinds/describe.h"
#include "kinds/table.h"
#include "lookup/lookup.h"
#include "os/lock_file.h"
#include "sets/algebra.h"
#include "sets/interval_sorter.h"

namespace bitsieve {
namespace {

// One rebuild at a time, so that each starts from the result of the last.
std::unique_ptr<Store> wait_for_turn(const fs::path& path, const std::atomic<bool>* cancel,
                                     std::optional<LockFile>& locks,
                                     std::optional<ByteLock>& turn) {
  for (;;) {
    auto store = std::make_unique<Store>(open_filter_file(path, true), find_kind);
    turn.reset();
    turn.emplace(locks.emplace(path).file(), kTurnLock, cancel);
    if (locks->file().id() == store->id() && file_id(path) == store->id()) return store;
  }
}

KeyScheme scheme_to_change(const Store& store) {
  require_unlabelled(store, "a change");
  return store.scheme();
}

class Rebuilder final : public Changer {
 public:
  Rebuilder(const fs::path& path, const Resources& resources)
      : path_(fs::absolute(path)),
        name_(path),
        resources_(resources),
        scheme_(scheme_to_change(Store(path, find_kind, resources))) {}

  void add(const Feed& feed) override { change(Purpose::add, feed); }
  void add(const Keys& keys) override { change(Purpose::add, feed_of(keys)); }
  InputStats add(const Input& input) override { return change(Purpose::add, input); }
  void remove(const Feed& feed) override { change(Purpose::remove, feed); }
  InputStats remove(const Input& input) override { return change(Purpose::remove, input); }

  Editor& editor() override {
    ops_of(Store(path(), find_kind)).refuse(name_, Ability::change_in_place);
  }
  Info info() const override { return inspect(path()); }

 private:
  // As it was given, for messages, unless the process has changed its folder.
  const fs::path& path() const { return fs::absolute(name_) == path_ ? name_ : path_; }

  void require_same(const Store& now, const Store& before) const {
    if (!now.kind().is_rebuilt() || scheme_to_change(now) != scheme_ ||
        now.header().exceptions.checksum != before.header().exceptions.checksum)
      fail(ErrorCode::refused, name_, "was replaced meanwhile; run this again");
  }

  void change(Purpose purpose, const Feed& feed) const {
    rebuild(purpose, nullptr, [&](const Budget& budget, const TakeKeys& take) {
      feed({scheme_, purpose}, budget.threads, take);
    });
  }

  InputStats change(Purpose purpose, const Input& input) const {
    InputStats stats;
    rebuild(purpose, input.cancel, [&](const Budget& budget, const TakeKeys& take) {
      Scanner scanner(input, {scheme_, purpose}, budget);
      scanner.run({.batch = feed_batches(take)});
      stats = scanner.stats();
    });
    return stats;
  }

  void rebuild(Purpose purpose, const std::atomic<bool>* cancel,
               const std::function<void(const Budget&, const TakeKeys&)>& read) const {
    const bool removes = purpose == Purpose::remove;
    Budget budget(resources_, path());
    const Store first(path(), find_kind);
    require_same(first, first);
    const Exceptions& exceptions = first.exceptions();
    budget.set_aside(exceptions.memory());
    IntervalSorter changes(budget);
    read(budget, [&](unsigned thread, const KeyList& list, const Reject& reject) {
      Admitted admitted(list, {exceptions, removes ? kAbsentKey : kExceptedKey}, reject);
      if (removes) {
        std::array<bool, kBatchKeys> present;
        Lookup(first).answer(list, present.data());
        admitted.sift([&](size_t i) { return present[i] ? nullptr : kAbsentKey; });
      }
      changes.add(thread, admitted.keys());
      for (const Interval& values : admitted.ranges()) changes.add(thread, values);
    });
    IntervalSources runs = changes.finish();
    if (runs.empty() && first.header().packed) return;
    std::optional<LockFile> locks;
    std::optional<ByteLock> turn;
    const std::unique_ptr<Store> old = wait_for_turn(path(), cancel, locks, turn);
    require_same(*old, first);
    Output output(path(), budget);
    output.contents = {.header = {},
                       .notes = old->word(Word::notes) & kNoteSealedUnchecked,
                       .exceptions = old->read_exceptions(),
                       .annotations = old->annotations()};
    const Scan scan(*old);
    ops_of(*old).write_changed(output, *old, removes ? MergeOp::subtract : MergeOp::unite,
                               unite(std::move(runs)));
    output.terms = {.sources = {{old->id(), old->word(Word::epoch)}}, .succeeds = true};
    output.commit([](File) {});
  }

  fs::path path_;
  fs::path name_;
  Resources resources_;
  KeyScheme scheme_;
};

}  // namespace

std::unique_ptr<Changer> change_by_rebuilding(const fs::path& path, const Resources& resources) {
  return std::make_unique<Rebuilder>(path, resources);
}

}  // namespace bitsieve
