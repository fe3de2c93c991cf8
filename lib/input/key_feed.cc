#include "input/key_feed.h"

#include <algorithm>
#include <mutex>

#include "base/message.h"
#include "input/wrong_rule.h"

namespace bitsieve {
namespace {

std::string item_text(const KeyList& list, size_t item) {
  for (const RangeKey& range : list.ranges()) {
    if (range.item == item) return interval_text(list.scheme().rule, range.values);
  }
  const auto skipped =
      std::ranges::count_if(list.skips(), [&](const Skip& skip) { return skip.item < item; });
  return key_text(list.scheme().rule, list.view(), item - skipped);
}

void pass_on(unsigned thread, const KeyList& list, bool watched, const TakeKeys& take) {
  const Reject reject = [&list](size_t item, Fault fault) {
    fail(ErrorCode::bad_key, "the key {} {}", item_text(list, item), fault);
  };
  if (watched) look_for_wrong_rule(list, reject);
  take(thread, list, reject);
}

}  // namespace

void feed_keys(const Reading& reading, const Keys& keys, unsigned threads, const TakeKeys& take) {
  const auto feed = [&](unsigned thread, size_t from, size_t to) {
    KeyList list(reading.scheme, reading.key_options());
    for (size_t at = from; at < to; at += kBatchKeys) {
      list.take(keys.slice(at, std::min(kBatchKeys, to - at)), true);
      pass_on(thread, list, reading.has_default_rule() && !keys.holds_integers(), take);
    }
  };
  if (threads == 1 || keys.size() <= kKeysPerJob) return feed(0, 0, keys.size());
  run_jobs(threads, ceil_div(keys.size(), kKeysPerJob), [&](const Job& job) {
    feed(job.thread, job.number * kKeysPerJob,
         std::min(keys.size(), (job.number + 1) * kKeysPerJob));
  });
}

void feed_key(const Reading& reading, const Key& key, const TakeKeys& take) {
  KeyList list(reading.scheme, reading.key_options());
  list.take(key.batch(), false);
  pass_on(0, list, reading.has_default_rule(), take);
}

void feed_range(const Reading& reading, const Key& first, const Key& last, const TakeKeys& take) {
  KeyList list(reading.scheme, reading.key_options());
  list.take_range(first, last);
  pass_on(0, list, false, take);
}

std::function<void(const Job&, const Batch&)> feed_batches(const TakeKeys& take) {
  return [&take](const Job& job, const Batch& batch) {
    take(job.thread, batch.keys(), batch.rejecter());
  };
}

Exceptions read_exceptions(const KeyScheme& scheme, const std::optional<Input>& input,
                           const Budget& budget) {
  if (!input) return {};
  Scanner scanner(*input, {scheme, Purpose::except}, budget);
  ExceptionList list;
  std::mutex mutex;
  scanner.run({.batch = [&](const Job&, const Batch& batch) {
    const std::lock_guard lock(mutex);
    const KeyView& keys = batch.keys().view();
    for (size_t i = 0; i < keys.size; ++i)
      keys.bytes != nullptr ? list.append(keys.bytes[i]) : list.append(keys.value(i));
    for (const std::string_view name : batch.keys().allowed()) list.append(name);
    for (const RangeKey& range : batch.keys().ranges()) {
      for (u128 value = range.values.first; value != range.values.last; ++value) list.append(value);
      list.append(range.values.last);
    }
  }});
  return Exceptions(std::move(list));
}

}  // namespace bitsieve
