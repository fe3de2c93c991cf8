#include "lookup/keys_in_memory.h"

#include "base/pipeline.h"
#include "input/key_feed.h"
#include "lookup/lookup.h"

namespace bitsieve {
namespace {

// Calls `visit(list, its first item)` for the batches from `first` on, while that returns true.
// Returns the item after the last batch.
template <class Visit>
size_t each_batch(const Store& store, const Keys& keys, size_t first, Visit visit) {
  KeyList list(store.scheme());
  for (bool more = true; more && first < keys.size(); first += kBatchKeys) {
    list.take(keys.slice(first, std::min(kBatchKeys, keys.size() - first)), true);
    more = visit(list, first);
  }
  return first;
}

void look_up_grouped(const Store& store, const Keys& keys, bool* hits) {
  Budget budget = store.budget();
  budget.threads = 1;
  for (size_t start = 0, end = 0; start < keys.size(); start = end) {
    const Lookup round(store, budget);
    std::vector<u64> firsts;
    end = each_batch(store, keys, start, [&](const KeyList& list, size_t) {
      firsts.push_back(round.gather(0, list));
      return round.groups().size() < round.groups().room();
    });
    round.resolve();
    each_batch(store, keys, start, [&](const KeyList& list, size_t at) {
      round.answer(list, hits + at, firsts[(at - start) / kBatchKeys]);
      list.spread(hits + at);
      return at + kBatchKeys < end;
    });
  }
}

}  // namespace

[[gnu::flatten]] void look_up(const Store& store, const Keys& keys, bool* hits) {
  each_batch(store, keys, 0, [&](const KeyList& list, size_t at) {
    Lookup(store).answer(list, hits + at);
    list.spread(hits + at);
    return true;
  });
}

void look_up(const Store& store, const DirectLookup& direct, const Keys& keys, bool* hits) {
  if (!keys.holds_integers()) return look_up(store, keys, hits);
  // In pieces, since the direct way opens only once all pages are checked.
  for (size_t at = 0; at < keys.size(); at += 8 * kBatchKeys) {
    const Keys some = keys.slice(at, std::min(8 * kBatchKeys, keys.size() - at));
    if (!direct.answer_all(some, hits + at)) look_up(store, some, hits + at);
  }
}

void look_up_many(const Store& store, const DirectLookup& direct, unsigned threads,
                  const Keys& keys, bool* hits) {
  if (!store.fits_in_memory()) return look_up_grouped(store, keys, hits);
  if (threads <= 1 || keys.size() < 2 * kKeysPerJob) return look_up(store, direct, keys, hits);
  run_jobs(threads, ceil_div(keys.size(), kKeysPerJob), [&](const Job& job) {
    const size_t at = job.number * kKeysPerJob;
    look_up(store, direct, keys.slice(at, std::min(kKeysPerJob, keys.size() - at)), hits + at);
  });
}

}  // namespace bitsieve
