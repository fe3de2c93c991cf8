#include "ops/live_file.h"

#include <algorithm>
#include <cmath>

#include "kinds/bitmap.h"
#include "kinds/bloom.h"
#include "kinds/cells.h"
#include "spill/distinct.h"

namespace bitsieve {

LiveFile::LiveFile(const fs::path& path, const Resources& resources)
    : session_(path, resources),
      first_span_(is_exact(design().kind) ? store().span() : std::nullopt) {}

Fault LiveFile::make_room(const Interval& values) {
  for (;;) {
    const size_t seen = store().segments().size();
    const std::optional<Interval> range = store().span();
    if (range && hull(range, values) == *range) return nullptr;
    const std::optional<SegmentEntry> entry = next_dense_segment(design(), range, values);
    if (!entry || seen == kMaxSegments) {
      // Only what can never fit, whichever keys come first, is the key's own fault.
      const Interval needed = hull(first_span_, values);
      const Interval allowed = dense_values(design().rule);
      return needed.last - needed.first > kMaxStatedSpan || hull(allowed, values) != allowed
                 ? "lies too far from the file's range for it to grow; use --kind ranges"
                 : kTooFarApart;
    }
    session_.grow(seen, [&] { return *entry; });
  }
}

Digests LiveFile::admit(const KeyList& list, const Reject& reject, bool* kept) {
  const KeyView& keys = list.view();
  const Digests digests = own_digest_list().digest(design(), keys);
  const bool fit =
      keys.size == 0 || !is_exact(design().kind) || make_room(extremes(digests)) == nullptr;
  std::fill_n(kept, keys.size, true);
  if (fit && store().header().exception_count == 0) return digests;
  for (size_t i = 0; i < keys.size; ++i) {
    const Fault fault = store().exceptions().contains(keys, i) ? kExceptedKey
                        : fit                                  ? nullptr
                              : make_room({keys.value(i), keys.value(i)});
    kept[i] = fault == nullptr;
    if (fault != nullptr) reject(list.item_of(i), fault);
  }
  return own_digest_list().select(digests, kept, true);
}

std::vector<Interval> LiveFile::admit_ranges(const KeyList& keys, const Reject& reject) {
  std::vector<Interval> admitted;
  for (const RangeKey& range : keys.ranges()) {
    const Fault fault = make_room(range.values);
    if (fault != nullptr) {
      reject(range.item, fault);
    } else {
      store().exceptions().cut_out(range.values,
                                   [&](const Interval& rest) { admitted.push_back(rest); });
    }
  }
  return admitted;
}

void LiveFile::count(const Segment& segment, const Layout::Change& change) {
  const Word word =
      is_exact(design().kind) ? key_count_word(segment.index()) : Word::occupied_cells;
  if (change.occupied != 0)
    store().update_word(word, [&](u64 cells) { return cells + change.occupied; });
  if (change.filled != 0)
    store().update_word(Word::full_cells, [&](u64 cells) { return cells + change.filled; });
}

void LiveFile::uncount(const Segment& segment, u64 keys) {
  store().update_word(key_count_word(segment.index()),
                      [=](u64 held) { return held - std::min(held, keys); });
}

void LiveFile::add_spots(const Segment& segment, std::span<const u64> spots) {
  if (design().kind == Kind::bloom || design().kind == Kind::classic)
    return locks_.add({segment.layout(), segment.data(), segment.pages()}, spots);
  count(segment, segment.layout().add_shared(segment.data(), spots));
}

void LiveFile::reach_values(const Session::Change& change, const Digests& values, bool add) {
  for (const Segment* segment : store().segments()) {
    segment->layout().each_slice(values, [&](size_t, std::span<const u64> spots) {
      std::array<u64, kBatchKeys> inside;
      const auto end = std::ranges::copy_if(
          spots, inside.begin(),
          [last = segment->layout().last_spot()](u64 spot) { return spot <= last; });
      change.open_pages(*segment, {inside.begin(), end.out});
      if (add) add_spots(*segment, {inside.begin(), end.out});
    });
  }
}

void LiveFile::reach_range(const Session::Change& change, const Interval& values, bool add) {
  const u64 per_page = cells_per_page(design().kind);
  for (const Segment* segment : store().segments()) {
    const Interval own = values_of(design().kind, segment->entry());
    if (values.last < own.first || values.first > own.last) continue;
    const u64 end = static_cast<u64>(std::min(values.last, own.last) - own.first) + 1;
    for (auto at = static_cast<u64>(std::max(values.first, own.first) - own.first); at < end;) {
      const u64 stop = std::min(end, round_up(at + 1, per_page));
      change.open_page(*segment, at / per_page);
      if (add) count(*segment, add_run(design().kind, {segment->data()}, at, stop - at, true));
      at = stop;
    }
  }
}

void LiveFile::add_values(const Digests& values, std::span<const Interval> ranges) {
  if (values.size == 0 && ranges.empty()) return;
  const Session::Change change(session_);
  const auto reach_all = [&](bool add) {
    reach_values(change, values, add);
    for (const Interval& range : ranges) reach_range(change, range, add);
  };
  // All that can fail comes before the first count changes.
  if (traits(design().kind).counts_repeats) reach_all(false);
  change.apply([&] { reach_all(true); });
}

void LiveFile::grow_bloom(size_t seen, u64 keys_coming) {
  session_.grow(seen, [&] {
    std::vector<SegmentEntry> entries;
    u64 held = 0;
    for (const Segment* segment : store().segments()) {
      entries.push_back(segment->entry());
      // The count is only a number in the header. The cells are there, and bound it.
      held += std::min(segment->keys(), segment->entry().cells);
    }
    const auto entry = next_bloom_segment(store().header().fpr, entries, held, keys_coming);
    if (!entry) {
      fail(ErrorCode::full, store().name(), ": cannot grow any more and keep its rate of ",
           store().header().fpr, "; `bitsieve build` makes one filter from all the keys");
    }
    return *entry;
  });
}

// Counters that stuck stay when their keys go, so the count of keys alone does not show the load.
void LiveFile::require_free_counters(const Segment& segment, u64 keys) const {
  const auto room = static_cast<double>(std::max(segment.entry().limit, segment.entry().capacity));
  const double load = estimate_keys(segment.entry(), store().word(Word::occupied_cells));
  // The root is about six deviations of that estimate.
  if (load + static_cast<double>(keys) <= room + std::sqrt(room) ||
      load < static_cast<double>(segment.keys()) + std::sqrt(room))
    return;
  fail(ErrorCode::full, store().name(), ": is at capacity: ", store().word(Word::full_cells),
       " of its counters have stuck, and take the room of removed keys; build it again");
}

void LiveFile::refuse_more(u64 keys) const {
  const Segment& last = *store().segments().back();
  fail(ErrorCode::full, store().name(), ": is at capacity: it holds ", last.keys(), " of ",
       last.entry().capacity, " keys and cannot take ", keys,
       " more; build it again with a larger --capacity");
}

// The count goes up before the cells do, so no number of writers, dead or alive, can overfill.
const Segment& LiveFile::reserve(u64& keys, bool all) {
  for (;;) {
    const std::span<const Segment* const> segments = store().segments();
    const Segment& last = *segments.back();
    if (design().kind == Kind::counting && keys != 0) require_free_counters(last, keys);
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
    if (design().kind != Kind::bloom) refuse_more(keys);
    grow_bloom(segments.size(), all ? keys : 0);
  }
}

void LiveFile::add_new(const Digests& keys, const Announce& announce) {
  if (is_exact(design().kind)) {
    if (announce) announce(0, keys.size);
    return add_values(keys, {});
  }
  for (u64 at = 0, taken = 0; at < keys.size; at += taken) {
    taken = keys.size - at;
    const Segment& segment = reserve(taken, design().kind != Kind::bloom && !announce);
    const Digests some = keys.slice(at, taken);
    const auto each = [&](auto visit) {
      segment.layout().each_slice(some, [&](size_t, std::span<const u64> spots) { visit(spots); });
    };
    std::optional<Session::Change> change;
    try {
      if (announce) announce(at, taken);
      change.emplace(session_);
      each([&](auto spots) { change->open_pages(segment, spots); });
    } catch (...) {
      uncount(segment, taken);
      throw;
    }
    change->apply([&] { each([&](auto spots) { add_spots(segment, spots); }); });
  }
}

void LiveFile::add(const Digests& keys, std::span<const Interval> ranges) {
  if (is_exact(design().kind)) return add_values(keys, ranges);
  if (keys.size == 0) return;
  thread_local DigestList absent_list;
  thread_local NumberSet seen;
  std::array<bool, kBatchKeys> flags;
  store().test(keys, flags.data());
  Digests absent = absent_list.select(keys, flags.data(), false);
  std::array<u64, kBatchKeys> identities;
  identify(design(), absent, identities.data());
  seen.reset(absent.size);
  seen.insert({identities.data(), absent.size}, flags.data());
  if (seen.size() != absent.size) absent = absent_list.select(absent, flags.data(), true);
  if (!traits(design().kind).counts_repeats) return add_new(absent);
  const Session::Change change(session_);
  change.open_pages(*store().segments().back(), keys.first());
  u64 fresh = absent.size;
  const Segment& segment = reserve(fresh, true);
  change.apply([&] { add_spots(segment, keys.first()); });
}

}  // namespace bitsieve
