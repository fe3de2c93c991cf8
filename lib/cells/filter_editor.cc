#include "cells/filter_editor.h"

#include "cells/staged_change.h"
#include "spill/distinct.h"

namespace bitsieve {

// The count goes up before the cells do, so no number of writers, dead or alive, can overfill.
const Segment& FilterEditor::reserve(u64& keys, bool all) {
  for (;;) {
    const std::span<const Segment* const> segments = store().segments();
    const Segment& last = *segments.back();
    if (keys != 0) require_room(last, keys);
    const auto taken = [&, limit = last.entry().limit](u64 held) {
      const u64 room = limit - std::min(limit, held);
      return room >= keys ? keys : all ? 0 : room;
    };
    const u64 got = taken(store().update_word(key_count_word(last.index()),
                                              [&](u64 held) { return held + taken(held); }));
    if (got != 0 || keys == 0) {
      keys = got;
      return last;
    }
    if (!grows()) refuse_more(keys);
    grow(segments.size(), all ? keys : 0);
  }
}

void FilterEditor::add_new(const HashedKeys& keys, const Announce& announce) {
  for (u64 at = 0, taken = 0; at < keys.size; at += taken) {
    taken = keys.size - at;
    const Segment& segment = reserve(taken, !grows() && !announce);
    const HashedKeys some = keys.slice(at, taken);
    const auto each = [&](auto visit) {
      layout_of(segment).each_slice(some,
                                    [&](size_t, std::span<const u64> spots) { visit(spots); });
    };
    std::optional<WritableStore::Change> change;
    try {
      if (announce) announce(at, taken);
      change.emplace(file());
      each([&](auto spots) { open_pages(*change, segment, spots); });
    } catch (...) {
      uncount(segment, taken);
      throw;
    }
    change->apply([&] { each([&](auto spots) { add_spots(segment, spots); }); });
  }
}

void FilterEditor::add_spots(const Segment& segment, std::span<const u64> spots) {
  locks_.add({layout_of(segment), segment.data(), segment.pages()}, spots);
}

HashedKeys FilterEditor::absent_of(const HashedKeys& keys, HashBuffer& buffer) const {
  std::array<bool, kBatchKeys> flags;
  store().test(keys, flags.data());
  const HashedKeys absent = buffer.select(keys, flags.data(), false);
  return absent.size < 2 || mark_firsts(store().scheme(), absent, flags.data()) == absent.size
             ? absent
             : buffer.select(absent, flags.data(), true);
}

void FilterEditor::add(const HashedKeys& keys, std::span<const Interval> /*ranges*/) {
  HashBuffer buffer;
  add_new(absent_of(keys, buffer), {});
}

// Keys that come in the order of their hashes must all go into one segment: one that took only the
// first of them would be overfull at its start. So the new ones are counted first.
void FilterEditor::add(StagedChange& change) {
  const Budget& budget = store().budget();
  const std::unique_ptr<GroupedLookup> lookup = group_by_spot(store(), budget);
  std::vector<u64> first_keys(change.batches());
  change.replay([&](unsigned thread, u64 batch, const HashedKeys& keys) {
    first_keys[batch] = lookup->add(thread, keys);
  });
  lookup->resolve();

  const SpotSpace any_segment(store());
  auto identities = change.make_partitioner(kMaxU64, half(share::kRecords));
  const auto spots = change.make_partitioner(any_segment.last(), half(share::kRecords));
  change.replay([&](unsigned thread, u64 batch, const HashedKeys& keys) {
    std::array<bool, kBatchKeys> hits;
    lookup->answers(first_keys[batch], keys.size, hits.data());
    HashBuffer buffer;
    const HashedKeys absent = buffer.select(keys, hits.data(), false);
    std::array<u64, kBatchKeys> numbers;
    identify(store().scheme(), absent, numbers.data());
    identities->lane(thread).add(std::span<const u64>(numbers.data(), absent.size));
    any_segment.locate(absent,
                       [&](size_t, std::span<const u64> some) { spots->lane(thread).add(some); });
  });
  u64 fresh = count_distinct(*identities, budget, budget.of(share::kCountingNew));
  identities = nullptr;
  const Segment& segment = reserve(fresh, true);
  change.add_spots(SpotSpace(store(), &segment), *spots, fresh);
}

}  // namespace bitsieve
