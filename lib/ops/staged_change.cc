#include "ops/staged_change.h"

#include "ops/grouped_lookup.h"
#include "spill/distinct.h"
#include "store/describe.h"
#include "store/segment_writer.h"

namespace bitsieve {
namespace {

// The expected number of false positives among the keys of a remove that is refused.
constexpr double kLikely = 0.01;

// Passes on a part's records as the spots of one segment.
template <class Take>
void read_spots(const SpotSpace::Stretch& stretch, Take take) {
  const SpotSpace::Member& member = stretch.member;
  stretch.part.read_all<u64>(
      [&](std::span<const u64> run) {
        std::array<u64, kBatchKeys> spots;
        size_t count = 0;
        for (const u64 number : run) {
          spots[count] = number - member.bias;
          count += spots[count] <= member.segment->layout().last_spot() ? 1 : 0;
        }
        take(std::span<const u64>(spots.data(), count));
      },
      kBatchKeys);
}

}  // namespace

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
  // Only a round of add_to_filter() needs memory for each key: one bit.
  const Kind kind = file_.design().kind;
  return !is_exact(kind) && !traits(kind).counts_repeats &&
         keys_.size() / 8 > budget_.working() / 4;
}

void StagedChange::replay(std::string_view phase, const DigestSpool::Take& take) {
  const Store& store = file_.store();
  keys_.replay(phase, take, is_exact(store.kind()) ? store.span().value_or(Interval{}).first : 0);
}

std::unique_ptr<Partitioner> StagedChange::make_partitioner(u64 last_key, u64 memory) const {
  // A small change should not pay for visiting hundreds of empty parts.
  const u64 parts = keys_.size() < kBatchKeys ? 2 : Partitioner::kMostParts;
  return std::make_unique<Partitioner>(
      budget_,
      Partitioner::Options{
          .last_key = last_key, .parts = parts, .memory = memory, .lanes = budget_.threads});
}

std::unique_ptr<Partitioner> StagedChange::locate_all(const SpotSpace& space, u64 memory) {
  auto spots = make_partitioner(space.last(), memory);
  replay("sorting", [&](unsigned thread, u64, const Digests& keys) {
    space.locate(keys,
                 [&](size_t, std::span<const u64> numbers) { spots->lane(thread).add(numbers); });
  });
  return spots;
}

void StagedChange::change_pages(const SpotSpace& space, const Partitioner& spots,
                                std::string_view phase, const TakeSpots& take) {
  const bool crowded =
      !file_.store().fits_in_memory() && spots.bytes() / 8 * kPageBytes > budget_.cache_room;
  space.drain(spots, 8, budget_, phase, [&](const SpotSpace::Stretch& stretch) {
    const Segment& segment = *stretch.member.segment;
    read_spots(stretch, [&](std::span<const u64> some) { take(segment, some); });
    if (crowded) file_.session().put_away(segment, stretch.first_page, stretch.pages);
  });
}

void StagedChange::open_pages(const Session::Change& change, const SpotSpace& space,
                              const Partitioner& spots) {
  change_pages(space, spots, "preparing",
               [&](const Segment& segment, auto some) { change.open_pages(segment, some); });
}

// With the staged ranges. `reserved` keys have been counted into the space's one segment.
void StagedChange::add_spots(const SpotSpace& space, const Partitioner& spots, u64 reserved) {
  if (keys_.size() == 0 && ranges_.empty() && spooled_ranges_.empty()) return;
  std::optional<Session::Change> change;
  try {
    change.emplace(file_.session());
    // Counts must not stop half way for a full disk, so all their pages get it first.
    if (traits(file_.design().kind).counts_repeats) {
      open_pages(*change, space, spots);
      each_range([&](const Interval& values) { file_.reach_range(*change, values, false); });
    }
  } catch (...) {
    if (reserved != 0) file_.uncount(*space.members().front().segment, reserved);
    throw;
  }
  change->apply([&] {
    change_pages(space, spots, "adding", [&](const Segment& segment, std::span<const u64> some) {
      change->open_pages(segment, some);
      file_.add_spots(segment, some);
    });
    each_range([&](const Interval& values) { file_.reach_range(*change, values, true); });
  });
}

// Keys that come in the order of their hashes must all go into one segment: one that took only the
// first of them would be overfull at its start. So the new ones are counted first.
void StagedChange::add_to_filter() {
  const Store& store = file_.store();
  GroupedLookup lookup(store, budget_);
  std::vector<u64> first_keys(keys_.batches());
  replay("sorting", [&](unsigned thread, u64 batch, const Digests& keys) {
    first_keys[batch] = lookup.add(thread, keys);
  });
  lookup.resolve();

  const SpotSpace any_segment(store);
  auto identities = make_partitioner(kMaxU64, budget_.holding() / 2);
  const auto spots = make_partitioner(any_segment.last(), budget_.holding() / 2);
  replay("sorting", [&](unsigned thread, u64 batch, const Digests& keys) {
    std::array<bool, kBatchKeys> hits;
    lookup.answers(first_keys[batch], keys.size, hits.data());
    const Digests absent = own_digest_list().select(keys, hits.data(), false);
    std::array<u64, kBatchKeys> numbers;
    identify(store.design(), absent, numbers.data());
    identities->lane(thread).add(std::span<const u64>(numbers.data(), absent.size));
    any_segment.locate(absent,
                       [&](size_t, std::span<const u64> some) { spots->lane(thread).add(some); });
  });
  u64 fresh = count_distinct(*identities, budget_, budget_.working() / 2);
  identities = nullptr;
  const Segment& segment = file_.reserve(fresh, true);
  add_spots(SpotSpace(store, &segment), *spots, fresh);
}

// A counting filter takes all its keys, so it needs only the number of the new ones.
void StagedChange::add_to_counters() {
  const SpotSpace space(file_.store());
  const auto spots = locate_all(space, budget_.holding() / 2);
  auto absent = make_partitioner(kMaxU64, budget_.holding() / 2);
  space.drain(*spots, 8, budget_, "looking up", [&](const SpotSpace::Stretch& stretch) {
    read_spots(stretch, [&](std::span<const u64> some) {
      std::array<bool, kBatchKeys> hits;
      stretch.member.segment->test_spots(some, hits.data());
      absent->lane(stretch.thread)
          .add(own_digest_list().select({some.size(), {some.data()}}, hits.data(), false).first());
    });
  });
  u64 fresh = count_distinct(*absent, budget_, budget_.working() / 2);
  absent = nullptr;
  file_.reserve(fresh, true);
  add_spots(space, *spots, fresh);
}

void StagedChange::add() {
  const Kind kind = file_.design().kind;
  if (is_exact(kind)) return add_new(nullptr);
  if (keys_.size() != 0) traits(kind).counts_repeats ? add_to_counters() : add_to_filter();
}

void StagedChange::add_new(const Segment* segment) {
  const SpotSpace space(file_.store(), segment);
  add_spots(space, *locate_all(space, budget_.holding()), segment != nullptr ? keys_.size() : 0);
}

// A counter must hold enough for all the keys that take from it, so the removal is tried on a copy.
u64 StagedChange::count_absent(const SpotSpace& space, const Partitioner& spots) const {
  std::atomic<u64> absent = 0;
  const bool repeats = traits(file_.design().kind).counts_repeats;
  space.drain(spots, 8, budget_, "checking", [&](const SpotSpace::Stretch& stretch) {
    const Segment& segment = *stretch.member.segment;
    const u64 first = stretch.first_page;
    const Layout& layout = segment.layout();
    Buffer copy(repeats ? stretch.pages * kPageBytes : 0);
    std::vector<bool> copied(repeats ? stretch.pages : 0);
    read_spots(stretch, [&](std::span<const u64> some) {
      std::array<bool, kBatchKeys> hits;
      segment.test_spots(some, hits.data());
      for (size_t i = 0; repeats && i < some.size(); ++i) {
        const u64 page = layout.page_of(some[i]) - first;
        if (!hits[i]) continue;
        if (!copied[page])
          std::memcpy(copy.data() + page * kPageBytes, segment.page(first + page), kPageBytes);
        copied[page] = true;
        hits[i] = layout.remove({copy.data(), first}, some[i]).has_value();
      }
      absent += std::count(hits.begin(), hits.begin() + static_cast<i64>(some.size()), false);
    });
  });
  return absent;
}

// Where many keys were never added, some that look present were not either, and to remove one of
// those takes other keys with it.
void StagedChange::refuse_strangers(u64 absent) const {
  const Store& store = file_.store();
  const SegmentEntry& entry = store.entries().front();
  const double rate = present_rate(store.design(), entry, {}, store.word(Word::occupied_cells));
  if (static_cast<double>(absent) * rate < kLikely) return;
  fail(ErrorCode::refused, store.name(), ": nothing was removed: ", absent,
       " of the keys are absent, so one that looks present may be a false positive, and removing "
       "that would lose other keys; give only keys that were added");
}

u64 StagedChange::remove(bool skip_absent, const std::atomic<bool>* cancel) {
  if (keys_.size() == 0) return 0;
  const Store& store = file_.store();
  const bool repeats = traits(store.kind()).counts_repeats;
  const SpotSpace space(store);
  const auto spots = locate_all(space, budget_.holding());
  std::atomic<u64> skipped = 0;
  file_.session().take_turn(cancel, [&] {
    if (was_interrupted(store)) {
      fail(
          ErrorCode::refused, store.name(),
          ": a change of this file stopped half way, so its counters may be off and a remove could "
          "lose other keys; it still answers and takes adds, but build it again to remove");
    }
    const u64 absent = count_absent(space, *spots);
    if (absent != 0 && !skip_absent) {
      fail(ErrorCode::bad_key, store.name(), ": nothing was removed: ", absent,
           " of the keys are absent, or are listed more often than they were added; --skip-bad "
           "passes over them");
    }
    if (!repeats) skipped = absent;
    if (repeats) refuse_strangers(absent_ + absent);
    const Session::Change change(file_.session());
    open_pages(change, space, *spots);
    change.save_marks();
    const auto take_out = [&](const Segment& segment, std::span<const u64> some) {
      u64 gone = 0;
      u64 cells = 0;
      for (const u64 spot : some) {
        const std::optional<u64> emptied = segment.layout().remove({segment.data()}, spot);
        cells += emptied.value_or(0);
        gone += emptied.value_or(0) != 0 ? 1 : 0;
        if (!emptied && repeats) ++skipped;
      }
      file_.uncount(segment, gone);
      if (repeats)
        store.update_word(Word::occupied_cells,
                          [=](u64 held) { return held - std::min(held, cells); });
    };
    change.apply([&] { change_pages(space, *spots, "removing", take_out); });
  });
  return skipped;
}

}  // namespace bitsieve
