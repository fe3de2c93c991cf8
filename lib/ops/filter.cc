#include "ops/filter.h"

#include <algorithm>
#include <ctime>

#include "hash/hash.h"
#include "keys/unicode.h"
#include "kinds/bloom.h"
#include "ops/grouped_lookup.h"
#include "ops/intake.h"
#include "store/describe.h"

namespace bitsieve {
namespace {

constexpr i64 kNanosecondsBetweenLooks = 4'000'000;

i64 nanoseconds(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void look_up(const Store& store, const Keys& keys, bool* hits) {
  KeyList& list = own_key_list(store.design(), false);
  for (size_t at = 0; at < keys.size(); at += kBatchKeys) {
    list.take(keys.slice(at, std::min(kBatchKeys, keys.size() - at)), true);
    store.test(own_digest_list().digest(store.design(), list.view()), hits + at);
    store.apply_exceptions(list.view(), hits + at);
    list.spread(hits + at);
  }
}

template <class T>
[[gnu::noinline]] bool look_up_one(const Filter::Impl& filter, T key) {
  bool hit = false;
  filter.with_store([&](const Store& store) { look_up(store, std::span(&key, 1), &hit); });
  return hit;
}

void look_up_batch(const Store& store, const Keys& keys, bool* hits) {
  const Design& design = store.design();
  const bool plain_integers = design.kind == Kind::bloom && design.rule == KeyRule::integer &&
                              store.header().exception_count == 0;
  const Segment* const only =
      plain_integers && store.segments().size() == 1 ? store.segments().front() : nullptr;
  if (only == nullptr || keys.width() != 8 || !keys.holds_integers())
    return look_up(store, keys, hits);
  // The kernel that mixes as it goes takes unsigned integers, once it need not check pages.
  for (size_t at = 0; at < keys.size(); at += 8 * kBatchKeys) {
    const Keys some = keys.slice(at, std::min(8 * kBatchKeys, keys.size() - at));
    const std::span values(static_cast<const u64*>(some.data()), some.size());
    if (only->all_checked() &&
        (keys.form() == Keys::Form::unsigned_integers || !any_negative(values))) {
      kernels().bloom_test_integers(only->data(), bloom_geometry(only->entry()),
                                    integer_salt(design.seed, false), values, hits + at);
    } else {
      look_up(store, some, hits + at);
    }
  }
}

void look_up_grouped(const Store& store, const Keys& keys, bool* hits) {
  KeyList& list = own_key_list(store.design(), false);
  Budget budget = store.budget();
  budget.threads = 1;
  for (size_t start = 0, end = 0; start < keys.size(); start = end) {
    GroupedLookup round(store, budget);
    const auto batch_at = [&](size_t at) {
      list.take(keys.slice(at, std::min(kBatchKeys, keys.size() - at)), true);
    };
    for (; end < keys.size() && round.size() < round.room(); end += kBatchKeys) {
      batch_at(end);
      round.add(0, own_digest_list().digest(store.design(), list.view()));
    }
    round.resolve();
    for (size_t at = start, number = 0; at < end; at += kBatchKeys, number += list.view().size) {
      batch_at(at);
      round.answers(number, list.view().size, hits + at);
      store.apply_exceptions(list.view(), hits + at);
      list.spread(hits + at);
    }
  }
}

}  // namespace

Filter::Impl::Impl(const fs::path& path, OpenOptions options)
    : path_(options.follow ? fs::absolute(path) : path),
      options_(std::move(options)),
      store_(std::make_shared<const Store>(path, options_.resources)),
      design_(store_->design()) {
  if (options_.follow || design_.kind != Kind::bloom || store_->header().exception_count != 0)
    return;
  const Segment* first = store_->segments().front();
  direct_ = {.integers = design_.rule == KeyRule::integer,
             .bytes = design_.rule == KeyRule::bytes,
             .tight_text = design_.rule == KeyRule::text,
             .store = store_.get(),
             .segment = first,
             .test = kernels().bloom_test_one,
             .geometry = bloom_geometry(first->entry()),
             .salt = integer_salt(design_.seed, false)};
}

std::shared_ptr<const Store> Filter::Impl::store() const {
  if (!options_.follow) return store_;
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  // One thread looks, and the others go on with the old file meanwhile.
  if (nanoseconds(now) >= next_look_.load(std::memory_order_relaxed) && !looking_.exchange(true)) {
    const auto done = [this](const void*) { looking_ = false; };
    const std::unique_ptr<const void, decltype(done)> guard(this, done);
    next_look_ = nanoseconds(now) + kNanosecondsBetweenLooks;
    look_for_swap();
  }
  const std::lock_guard lock(store_mutex_);
  return store_;
}

void Filter::Impl::look_for_swap() const {
  struct stat status {};
  if (::stat(path_.c_str(), &status) != 0) return;
  const std::pair found(FileId{status.st_dev, status.st_ino}, nanoseconds(status.st_ctim));
  if (found.first == store_->id() || (found == rejected_ && !may_recover_)) return;
  std::shared_ptr<const Store> next;
  try {
    Resources quiet = options_.resources;
    quiet.progress = nullptr;
    File file = open_filter_file(path_, false);
    const Store trial(file.duplicate(), quiet);
    if (trial.design().rule != design_.rule || trial.design().funnel != design_.funnel) {
      fail(ErrorCode::refused, path_, ": the new file has the key rule ",
           to_string(trial.design().rule), ", not ", to_string(design_.rule));
    }
    verify_store(trial, trial.budget());
    next = std::make_shared<const Store>(std::move(file), options_.resources);
  } catch (const Error& error) {
    // A lack of descriptors or memory is no fault of the file, so that is tried again.
    may_recover_ = error.code() == ErrorCode::io;
    if (may_recover_) next_look_ += 100 * kNanosecondsBetweenLooks;
    if (std::exchange(rejected_, found) != found && options_.on_rejected)
      options_.on_rejected(error);
    return;
  }
  const std::lock_guard lock(store_mutex_);
  store_.swap(next);
}

Filter::Filter(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Filter Filter::open(const fs::path& file, const OpenOptions& options) {
  return Filter(std::make_shared<const Impl>(file, options));
}

[[gnu::flatten]] bool Filter::contains_text(std::string_view text) const {
  const Impl::Direct& direct = impl_->direct();
  if (direct.bytes || (direct.tight_text && is_tight(text) && is_plain(text))) {
    const u64 hash = hash_bytes(text, impl_->design().seed);
    if (direct.can_answer(hash)) return direct.test(direct.segment->data(), direct.geometry, hash);
  }
  return look_up_one(*impl_, text);
}

bool Filter::contains_integer(std::uint64_t bits, bool negative) const {
  const Impl::Direct& direct = impl_->direct();
  const u64 hash = mix(bits ^ direct.salt);
  if (direct.integers && !negative && direct.can_answer(hash))
    return direct.test(direct.segment->data(), direct.geometry, hash);
  return negative ? look_up_one(*impl_, static_cast<i64>(bits)) : look_up_one(*impl_, bits);
}

void Filter::contains(Keys keys, std::span<bool> hits) const {
  if (hits.size() != keys.size())
    fail(ErrorCode::invalid_argument, "there must be one hit for each key");
  impl_->with_store([&](const Store& store) {
    if (keys.size() > kBatchKeys && GroupedLookup::suits(store))
      return look_up_grouped(store, keys, hits.data());
    const unsigned threads = impl_->options().resources.threads;
    if (threads <= 1 || keys.size() < 2 * kKeysPerJob)
      return look_up_batch(store, keys, hits.data());
    run_jobs(threads, ceil_div(keys.size(), kKeysPerJob), [&](const Job& job) {
      const size_t at = job.number * kKeysPerJob;
      look_up_batch(store, keys.slice(at, std::min(kKeysPerJob, keys.size() - at)),
                    hits.data() + at);
    });
  });
}

Info Filter::info() const {
  return impl_->with_store(describe);
}

Kind Filter::kind() const {
  return impl_->store()->kind();
}

KeyRule Filter::key_rule() const {
  return impl_->design().rule;
}

std::string Filter::identity() const {
  return impl_->with_store([](const Store& store) {
    // An inode's number can be reused, so its time of birth and the header go in too.
    return concat(store.id().inode, "-", store.file().birth_time(), "-",
                  checksum(store.bytes(), static_cast<u32>(Word::epoch)));
  });
}

}  // namespace bitsieve
