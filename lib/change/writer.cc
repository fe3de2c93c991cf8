#include "change/writer.h"

#include "kinds/describe.h"
#include "kinds/table.h"
#include "lookup/lookup.h"

namespace bitsieve {

Writer::Impl::Impl(const fs::path& path, const Resources& resources)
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
      editor_(ops_of(file_.store()).edit(file_)) {}

TakeKeys Writer::Impl::adding(StagedChange* change) {
  return [this, change](unsigned thread, const KeyList& list, const Reject& reject) {
    const Admitted admitted(list, editor_->admission(), reject);
    if (change == nullptr) return editor_->add(admitted.keys(), admitted.ranges());
    change->stage(thread, admitted.keys());
    change->stage(admitted.ranges());
  };
}

void Writer::Impl::add(const Keys& keys) {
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

InputStats Writer::Impl::add(const Input& input) {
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
TakeKeys Writer::Impl::removing(StagedChange& change) {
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

void Writer::Impl::remove(const std::function<void(const TakeKeys&)>& feed) {
  StagedChange change(*editor_);
  feed(removing(change));
  change.remove(false, nullptr);
}

InputStats Writer::Impl::remove(const Input& input) {
  StagedChange change(*editor_);
  Scanner scanner(input, {scheme(), Purpose::remove}, budget());
  const TakeKeys take = removing(change);
  scanner.run({.batch = feed_batches(take)});
  InputStats stats = scanner.stats();
  stats.bad_keys += change.remove(input.skip_bad, input.cancel);
  return stats;
}

Writer::Writer(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Writer::Writer(Writer&& other) noexcept = default;

Writer& Writer::operator=(Writer&& other) noexcept {
  const Writer old(std::exchange(impl_, std::move(other.impl_)));
  return *this;
}

Writer::~Writer() {
  try {
    close();
  } catch (...) {
    // The file is left unclean, and the next writer recovers it.
  }
}

Writer Writer::open(const fs::path& file, const Resources& resources) {
  return Writer(std::make_unique<Impl>(file, resources));
}

Writer::Impl& Writer::impl() const {
  require(impl_ != nullptr, "the writer is closed");
  if (!impl_->editor().file().in_own_process()) {
    fail(ErrorCode::refused, impl_->editor().store().name(),
         "a writer does not carry over a fork; open it again");
  }
  return *impl_;
}

void Writer::add(Key key) {
  Impl& own = impl();
  feed_key(own.reading(), key, own.adding(nullptr));
}
void Writer::add(Keys keys) {
  impl().add(keys);
}
InputStats Writer::add(const Input& input) {
  return impl().add(input);
}
void Writer::add_range(Key first, Key last) {
  feed_range(impl().reading(), first, last, impl().adding(nullptr));
}
void Writer::remove(Key key) {
  impl().remove([&](const TakeKeys& take) { feed_key(impl_->reading(), key, take); });
}
void Writer::remove(Keys keys) {
  impl().remove([&](const TakeKeys& take) {
    feed_keys(impl_->reading(), keys, impl_->budget().threads, take);
  });
}
InputStats Writer::remove(const Input& input) {
  return impl().remove(input);
}
void Writer::sync() {
  impl().editor().file().sync();
}

void Writer::close() {
  if (const std::unique_ptr<Impl> closing = std::move(impl_)) closing->editor().file().close();
}

Info Writer::info() const {
  return describe(impl().editor().store());
}

}  // namespace bitsieve
