#include "ops/filter.h"

#include <algorithm>

#include "keys/unicode.h"
#include "kinds/bloom.h"
#include "ops/grouped_lookup.h"
#include "ops/intake.h"
#include "store/describe.h"

namespace bitsieve {
namespace {

void look_up(const Store& store, const Keys& keys, bool* hits) {
  KeyList& list = own_key_list(store.design(), false);
  for (size_t at = 0; at < keys.size(); at += kBatchKeys) {
    list.take(keys.slice(at, std::min(kBatchKeys, keys.size() - at)), true);
    store.test(own_digest_list().digest(store.design(), list.view()), hits + at);
    finish_answers(store, list, hits + at);
    list.spread(hits + at);
  }
}

template <class T>
[[gnu::noinline]] bool look_up_as_batch(const Store& store, T key) {
  bool hit = false;
  look_up(store, std::span(&key, 1), &hit);
  return hit;
}

template <class T>
[[gnu::noinline]] bool look_up_one(const Filter::Impl& filter, T key) {
  return filter.with_view([key](const CurrentFile::View& view) {
    return view.direct.contains(key, [&] { return look_up_as_batch(view.store, key); });
  });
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
      only->require_intact();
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
      finish_answers(store, list, hits + at);
      list.spread(hits + at);
    }
  }
}

}  // namespace

void finish_answers(const Store& store, const KeyList& list, bool* hits) {
  const KeyView& keys = list.view();
  // Release 0.1.0, which made no salts, may have stored such a key without its vowel.
  for (size_t i = 0; list.has_rare_vowel() && i < keys.size; ++i) {
    const std::string shorter = without_rare_vowels(keys.bytes[i]);
    const std::string_view key = shorter;
    for (const Segment* segment : store.segments()) {
      if (!hits[i] && segment->entry().salt == 0 && key != keys.bytes[i])
        segment->test(DigestList().digest(store.design(), {1, &key}), hits + i);
    }
  }
  store.apply_exceptions(keys, hits);
}

Filter::Filter(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Filter Filter::open(const fs::path& file, const OpenOptions& options) {
  return Filter(std::make_shared<const Impl>(file, options));
}

[[gnu::flatten]] bool Filter::contains_text(std::string_view text) const {
  return impl_->fixed().contains(text, [&] { return look_up_one(*impl_, text); });
}

bool Filter::contains_integer(std::uint64_t bits, bool negative) const {
  if (negative) [[unlikely]]
    return look_up_one(*impl_, static_cast<i64>(bits));
  return impl_->fixed().contains(bits, [&] { return look_up_one(*impl_, bits); });
}

void Filter::contains(Keys keys, std::span<bool> hits) const {
  if (hits.size() != keys.size())
    fail(ErrorCode::invalid_argument, "there must be one hit for each key");
  if (keys.size() <= kBatchKeys) {
    return impl_->with_view(
        [&](const CurrentFile::View& view) { look_up_batch(view.store, keys, hits.data()); });
  }
  const std::shared_ptr<const Store> store = impl_->store();
  if (GroupedLookup::suits(*store)) return look_up_grouped(*store, keys, hits.data());
  const unsigned threads = impl_->options().resources.threads;
  if (threads <= 1 || keys.size() < 2 * kKeysPerJob)
    return look_up_batch(*store, keys, hits.data());
  run_jobs(threads, ceil_div(keys.size(), kKeysPerJob), [&](const Job& job) {
    const size_t at = job.number * kKeysPerJob;
    look_up_batch(*store, keys.slice(at, std::min(kKeysPerJob, keys.size() - at)),
                  hits.data() + at);
  });
}

Info Filter::info() const {
  return describe(*impl_->store());
}

Kind Filter::kind() const {
  return impl_->store()->kind();
}

KeyRule Filter::key_rule() const {
  return impl_->design().rule;
}

std::string Filter::identity() const {
  const std::shared_ptr<const Store> store = impl_->store();
  // An inode's number can be reused. Its device and its time of birth differ among NFS clients.
  return concat(store->id().inode, "-", store->plain(kFixedChecksumAt).load(), "-",
                store->origin());
}

}  // namespace bitsieve
