#include "cells/staged_change.h"
#include "change/changer.h"
#include "keys/one_key.h"
#include "kinds/describe.h"
#include "kinds/table.h"
#include "lookup/lookup.h"

namespace bitsieve {
namespace {

class InPlace final : public Changer {
 public:
  InPlace(const fs::path& path, const Resources& resources)
      : file_(
            path,
            [&](Kind id) {
              // Before this joins the file's writers, which leaves a trace.
              const KindOps* const kind = find_kind(id);
              if (kind != nullptr && !kind->facts.in_place)
                kind->refuse(path, Ability::change_in_place);
              return kind;
            },
            resources),
        editor_(ops_of(file_.store()).edit(file_)),
        hasher_(file_.store().header().exception_count == 0 ? scheme()
                                                            : KeyScheme{.hash = Hash::none}) {}

  void add(const Feed& feed) override { feed(reading(), 1, adding(nullptr)); }
  bool add_quickly(const Key& key) override {
    const std::optional<u64> hash = key.is_text()       ? hasher_(key.text())
                                    : key.is_negative() ? std::nullopt
                                                        : hasher_(key.bits());
    if (hash) editor_->add_hash(*hash);
    return hash.has_value();
  }
  void add(const Keys& keys) override;
  InputStats add(const Input& input) override;
  void remove(const Feed& feed) override;
  InputStats remove(const Input& input) override;

  Editor& editor() override { return *editor_; }
  void require_own() const override {
    if (!file_.in_own_process())
      fail(ErrorCode::refused, file_.store().name(),
           "a writer does not carry over a fork; open it again");
  }
  void sync() override { file_.sync(); }
  void close() override { file_.close(); }
  Info info() const override { return describe(file_.store()); }

 private:
  const KeyScheme& scheme() const { return file_.store().scheme(); }
  Reading reading() const { return {scheme(), Purpose::add}; }
  const Budget& budget() const { return file_.store().budget(); }
  bool counts() const { return file_.store().kind().facts.counts_repeats; }
  bool must_stage() const { return counts() || !file_.store().fits_in_memory(); }
  // Adds at once, or stages in `change` if there is one.
  TakeKeys adding(StagedChange* change);
  TakeKeys removing(StagedChange& change);

  WritableStore file_;
  std::unique_ptr<Editor> editor_;
  OneKeyHasher hasher_;
};

TakeKeys InPlace::adding(StagedChange* change) {
  return [this, change](unsigned thread, const KeyList& list, const Reject& reject) {
    const Admitted admitted(list, editor_->admission(), reject);
    if (change == nullptr) return editor_->add(admitted.keys(), admitted.ranges());
    change->stage(thread, admitted.keys());
    change->stage(admitted.ranges());
  };
}

void InPlace::add(const Keys& keys) {
  if (keys.size() <= kBatchKeys || !must_stage()) {
    return feed_keys(reading(), keys, keys.size() > kBatchKeys ? budget().threads : 1,
                     adding(nullptr));
  }
  const size_t step = counts() ? keys.size() : 8 * budget().of(share::kStagedAnswers);
  for (size_t at = 0; at < keys.size(); at += step) {
    StagedChange change(*editor_);
    feed_keys(reading(), keys.slice(at, std::min(step, keys.size() - at)), budget().threads,
              adding(&change));
    change.add();
  }
}

InputStats InPlace::add(const Input& input) {
  Scanner scanner(input, reading(), budget());
  while (!scanner.exhausted()) {
    std::optional<StagedChange> change;
    if (must_stage()) change.emplace(*editor_);
    const TakeKeys take = adding(change ? &*change : nullptr);
    const auto enough = [&](const Job&) { return change ? change->is_full() : must_stage(); };
    scanner.run({.supply = scanner.until(enough, change && (!counts() || input.stream)),
                 .batch = feed_batches(take)});
    if (change) change->add();
  }
  return scanner.stats();
}

// Finds what it can of the absent keys here, where their place in the input is known.
TakeKeys InPlace::removing(StagedChange& change) {
  const Store& store = file_.store();
  if (!store.kind().facts.removes) ops_of(store).refuse(store.name(), Ability::remove);
  return [this, &store, &change](unsigned thread, const KeyList& list, const Reject& reject) {
    for (const RangeKey& range : list.ranges())
      reject(range.item, "is a range, which cannot be removed");
    const KeyView& keys = list.view();
    Admitted admitted(list, {store.exceptions(), kAbsentKey}, reject);
    if (store.fits_in_memory()) {
      std::array<bool, kBatchKeys> present;
      Lookup(store).find_entries(list, present.data());
      admitted.sift([&](size_t i) { return present[i] ? nullptr : kAbsentKey; });
    } else if (!scheme().is_hashed()) {
      const Interval values = editor_->values().value_or(Interval{1, 0});
      admitted.sift(
          [&](size_t i) { return contains(values, keys.value(i)) ? nullptr : kAbsentKey; });
    }
    change.note_absent(keys.size - admitted.keys().size);
    change.stage(thread, admitted.keys());
  };
}

void InPlace::remove(const Feed& feed) {
  StagedChange change(*editor_);
  feed(reading(), budget().threads, removing(change));
  change.remove(false, nullptr);
}

InputStats InPlace::remove(const Input& input) {
  StagedChange change(*editor_);
  Scanner scanner(input, {scheme(), Purpose::remove}, budget());
  const TakeKeys take = removing(change);
  scanner.run({.batch = feed_batches(take)});
  InputStats stats = scanner.stats();
  stats.bad_keys += change.remove(input.skip_bad, input.cancel);
  return stats;
}

}  // namespace

std::unique_ptr<Changer> change_in_place(const fs::path& path, const Resources& resources) {
  return std::make_unique<InPlace>(path, resources);
}

}  // namespace bitsieve
