#include "cells/staged_change.h"

#include "store/census.h"

namespace bitsieve {

void StagedChange::stage(std::span<const Interval> ranges) {
  if (ranges.empty()) return;
  const std::lock_guard lock(mutex_);
  ranges_.insert(ranges_.end(), ranges.begin(), ranges.end());
  if (ranges_.size() < kBatchKeys) return;
  spooled_ranges_.push_back(range_spool_.keep(ranges_.data(), ranges_.size() * sizeof(Interval)));
  ranges_.clear();
}

void StagedChange::each_range(const std::function<void(const Interval&)>& take) const {
  Buffer scratch;
  for (const Extent& extent : spooled_ranges_)
    std::ranges::for_each(as_records<Interval>(range_spool_.fetch(extent, scratch)), take);
  std::ranges::for_each(ranges_, take);
}

bool StagedChange::is_full() const {
  // Only a round that first looks its keys up needs memory for each: one bit.
  return store_.scheme().is_hashed() && !store_.kind().facts.counts_repeats &&
         keys_.size() / 8 > budget_.of(share::kStagedAnswers);
}

void StagedChange::replay(const HashSpool::Take& take) {
  keys_.replay("sorting", take, editor_.values().value_or(Interval{}).first);
}

std::unique_ptr<Partitioner> StagedChange::make_partitioner(u64 last_key, Share share) const {
  // A small change should not pay for visiting hundreds of empty parts.
  const u64 parts = keys_.size() < kBatchKeys ? 2 : Partitioner::kMostParts;
  return std::make_unique<Partitioner>(budget_, Partitioner::Options{.last_key = last_key,
                                                                     .parts = parts,
                                                                     .memory = budget_.of(share),
                                                                     .lanes = budget_.threads});
}

std::unique_ptr<Partitioner> StagedChange::locate_all(const SpotSpace& space, Share share) {
  auto spots = make_partitioner(space.last(), share);
  replay([&](unsigned thread, u64, const HashedKeys& keys) {
    space.locate(keys,
                 [&](size_t, std::span<const u64> numbers) { spots->lane(thread).add(numbers); });
  });
  return spots;
}

void StagedChange::change_pages(const SpotSpace& space, const Partitioner& spots,
                                std::string_view phase, const TakeSpots& take) {
  const bool crowded =
      !store_.fits_in_memory() && spots.bytes() / 8 * kPageBytes > budget_.cache_room;
  space.drain(spots, 8, budget_, phase, [&](const SpotSpace::Stretch& stretch) {
    const Segment& segment = *stretch.member.segment;
    stretch.read_spots([&](std::span<const u64> some) { take(segment, some); });
    if (crowded) editor_.file().put_away(segment, stretch.first_page, stretch.pages);
  });
}

void StagedChange::prepare(const WritableStore::Change& change, const SpotSpace& space,
                           const Partitioner& spots) {
  change_pages(space, spots, "preparing",
               [&](const Segment& segment, auto some) { open_pages(change, segment, some); });
}

void StagedChange::add_spots(const SpotSpace& space, const Partitioner& spots, u64 reserved) {
  if (is_empty()) return;
  std::optional<WritableStore::Change> change;
  try {
    change.emplace(editor_.file());
    // Counts must not stop half way for a full disk, so all their pages get it first.
    if (store_.kind().facts.counts_repeats) {
      prepare(*change, space, spots);
      each_range([&](const Interval& values) { editor_.reach_range(*change, values, false); });
    }
  } catch (...) {
    if (reserved != 0) editor_.uncount(*space.members().front().segment, reserved);
    throw;
  }
  change->apply([&] {
    change_pages(space, spots, "adding", [&](const Segment& segment, std::span<const u64> some) {
      open_pages(*change, segment, some);
      editor_.add_spots(segment, some);
    });
    each_range([&](const Interval& values) { editor_.reach_range(*change, values, true); });
  });
}

void StagedChange::add_new(const Segment* segment) {
  const SpotSpace space(store_, segment);
  add_spots(space, *locate_all(space, share::kRecords), segment != nullptr ? keys_.size() : 0);
}

u64 StagedChange::remove(bool skip_absent, const std::atomic<bool>* cancel) {
  if (keys_.size() == 0) return 0;
  const bool repeats = store_.kind().facts.counts_repeats;
  const SpotSpace space(store_);
  const auto spots = locate_all(space, share::kRecords);
  std::atomic<u64> skipped = 0;
  editor_.file().take_turn(cancel, [&] {
    if (store_.was_interrupted()) {
      fail(ErrorCode::refused, store_.name(),
           "a change of this file stopped half way, so its counters may be off and a remove could "
           "lose other keys; it still answers and takes adds, but build it again to remove");
    }
    std::atomic<u64> found = 0;
    space.drain(*spots, 8, budget_, "checking",
                [&](const SpotSpace::Stretch& stretch) { found += editor_.count_absent(stretch); });
    const u64 absent = found;
    if (absent != 0 && !skip_absent) {
      fail(ErrorCode::bad_key, store_.name(),
           "nothing was removed: {} of the keys are absent, or are listed more often than they "
           "were added[; <skip-bad> passes over them]",
           absent);
    }
    if (!repeats) skipped = absent;
    editor_.approve_remove(absent_ + absent);
    const WritableStore::Change change(editor_.file());
    prepare(change, space, *spots);
    change.save_marks();
    const auto take_out = [&](const Segment& segment, std::span<const u64> some) {
      u64 gone = 0;
      u64 cells = 0;
      for (const u64 spot : some) {
        const std::optional<u64> emptied = layout_of(segment).remove({segment.data()}, spot);
        cells += emptied.value_or(0);
        gone += emptied.value_or(0) != 0 ? 1 : 0;
        if (!emptied && repeats) ++skipped;
      }
      editor_.uncount(segment, gone);
      if (counts_occupied(store_.scheme(), segment.entry()))
        store_.update_word(Word::occupied_cells,
                           [=](u64 held) { return held - std::min(held, cells); });
    };
    change.apply([&] { change_pages(space, *spots, "removing", take_out); });
  });
  return skipped;
}

}  // namespace bitsieve
