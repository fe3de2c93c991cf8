#include <bitsieve/writer.h>

#include "ops/dedup.h"
#include "ops/grouped_lookup.h"
#include "ops/staged_change.h"
#include "store/describe.h"

namespace bitsieve {

class Writer::Impl {
 public:
  Impl(const fs::path& path, const Resources& resources) : file_(path, resources) {}

  LiveFile& file() { return file_; }

  void add(const Keys& keys) {
    if (keys.size() <= kBatchKeys || !must_stage()) {
      return feed_keys(file_.design(), keys, keys.size() > kBatchKeys ? budget().threads : 1,
                       adding(nullptr));
    }
    const size_t step = counts() ? keys.size() : 2 * budget().working();
    for (size_t at = 0; at < keys.size(); at += step) {
      StagedChange change(file_, budget());
      feed_keys(file_.design(), keys.slice(at, std::min(step, keys.size() - at)), budget().threads,
                adding(&change));
      change.add();
    }
  }

  InputStats add(const Input& input) {
    Scanner scanner(input, file_.design(), budget(),
                    {.take_ranges = is_exact(file_.design().kind)});
    scanner.reader();
    for (bool more = true; more;) {
      std::optional<StagedChange> change;
      if (must_stage()) change.emplace(file_, budget());
      u64 bytes = 0;
      const TakeKeys take = adding(change ? &*change : nullptr);
      const auto supply = [&](const Job& job, Chunk& chunk) {
        const bool round_ends =
            change ? job.number != 0 && (!counts() || input.stream) &&
                         (change->is_full() ||
                          !scanner.reader().ready(GroupedLookup::patience_in_milliseconds(bytes)))
                   : must_stage();
        if (round_ends) return false;
        more = scanner.next_chunk(chunk);
        bytes += chunk.size;
        return more;
      };
      scanner.run({.supply = supply, .batch = feed_batches(take)});
      if (change) change->add();
    }
    return scanner.stats();
  }

  void remove(const Keys& keys) {
    StagedChange change(file_, budget());
    feed_keys(file_.design(), keys, budget().threads, removing(change));
    change.remove(false, nullptr);
  }

  InputStats remove(const Input& input) {
    StagedChange change(file_, budget());
    Scanner scanner(input, file_.design(), budget(), {});
    const TakeKeys take = removing(change);
    scanner.run({.batch = feed_batches(take)});
    InputStats stats = scanner.stats();
    stats.bad_keys += change.remove(input.skip_bad, input.cancel);
    return stats;
  }

 private:
  const Budget& budget() const { return file_.store().budget(); }

  bool counts() const { return traits(file_.design().kind).counts_repeats; }
  bool must_stage() const { return counts() || !file_.store().fits_in_memory(); }

  TakeKeys adding(StagedChange* change) {
    return [this, change](unsigned thread, const KeyList& list, const Reject& reject) {
      std::array<bool, kBatchKeys> kept;
      const Digests keys = file_.admit(list, reject, kept.data());
      const std::vector<Interval> ranges = file_.admit_ranges(list, reject);
      if (change != nullptr) {
        change->stage(thread, keys);
        change->stage(ranges);
        return;
      }
      file_.add(keys, ranges);
    };
  }

  // Finds what it can of the absent keys here, where their place in the input is known.
  TakeKeys removing(StagedChange& change) {
    const Store& store = file_.store();
    if (!traits(store.kind()).removes) {
      fail(ErrorCode::refused, store.name(), ": a ", to_string(store.kind()),
           " file cannot remove keys; build it with --kind counting or --kind bitmap");
    }
    return [&store, &change](unsigned thread, const KeyList& list, const Reject& reject) {
      for (const RangeKey& range : list.ranges())
        reject(range.item, "is a range, which cannot be removed");
      const Digests keys = own_digest_list().digest(store.design(), list.view());
      std::array<bool, kBatchKeys> present;
      std::fill_n(present.begin(), keys.size, true);
      if (store.fits_in_memory()) {
        store.test(keys, present.data());
      } else if (is_exact(store.kind())) {
        const Interval span = store.span().value_or(Interval{1, 0});
        for (size_t i = 0; i < keys.size; ++i) present[i] = contains(span, keys.value(i));
      }
      store.apply_exceptions(list.view(), present.data());
      for (size_t i = 0; i < keys.size; ++i) {
        if (!present[i]) reject(list.item_of(i), kAbsentKey);
      }
      const Digests kept = own_digest_list().select(keys, present.data(), true);
      change.note_absent(keys.size - kept.size);
      change.stage(thread, kept);
    };
  }

  LiveFile file_;
};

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
  if (!impl_) fail(ErrorCode::invalid_argument, "the writer is closed");
  if (!impl_->file().session().in_own_process()) {
    fail(ErrorCode::refused, impl_->file().store().name(),
         ": a writer does not carry over a fork; open it again");
  }
  return *impl_;
}

void Writer::add(Key key) {
  add(sole_key(impl().file().design(), key));
}
void Writer::add(Keys keys) {
  impl().add(keys);
}
InputStats Writer::add(const Input& input) {
  return impl().add(input);
}
void Writer::add_range(Key first, Key last) {
  add(range_text(impl().file().design(), first, last));
}
void Writer::remove(Key key) {
  remove(sole_key(impl().file().design(), key));
}
void Writer::remove(Keys keys) {
  impl().remove(keys);
}
InputStats Writer::remove(const Input& input) {
  return impl().remove(input);
}
InputStats Writer::dedup(const Input& input, const Sink& out) {
  return dedup_lines(impl().file(), input, out);
}
void Writer::sync() {
  impl().file().session().sync();
}

void Writer::close() {
  if (const std::unique_ptr<Impl> closing = std::move(impl_)) closing->file().session().close();
}

Info Writer::info() const {
  return describe(impl().file().store());
}

}  // namespace bitsieve
