#include "ops/staged_change.h"

#include "ops/grouped_lookup.h"
#include "spill/distinct.h"
#include "store/segment_writer.h"

namespace bitsieve {
namespace {

// Passes on a part's records as the spots of one segment.
template <class Take>
void read_spots(const Part& part, const SpotSpace::Member& member, Take take) {
  part.read_all<u64>(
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
}

bool StagedChange::is_full() const {
  const std::lock_guard lock(mutex_);
  // A filter's round needs a bit of memory for each key.
  return ranges_.size() * sizeof(Interval) > budget_.working() / 8 ||
         (!is_exact(file_.design().kind) && keys_.size() / 8 > budget_.working() / 4);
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

std::unique_ptr<Partitioner> StagedChange::locate_all(const SpotSpace& space) {
  auto spots = make_partitioner(space.last(), budget_.holding());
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
  space.drain(spots, 8, budget_, phase,
              [&](const Part& part, const SpotSpace::Member& member, u64 first, u64 pages) {
                const Segment& segment = *member.segment;
                read_spots(part, member, [&](std::span<const u64> some) { take(segment, some); });
                if (!crowded) return;
                segment.release(first, pages);
                file_.store().file().drop_cache(segment.entry().offset + segment.offset_of(first),
                                                pages * kPageBytes);
              });
}

// Counts cannot be replayed, so a file whose change stops half way must say so.
void StagedChange::at_once(const std::function<void()>& change) {
  try {
    change();
  } catch (...) {
    if (traits(file_.design().kind).counts_repeats) file_.session().note_interruption();
    throw;
  }
}

void StagedChange::open_pages(const SpotSpace& space, const Partitioner& spots) {
  change_pages(space, spots, "preparing", [&](const Segment& segment, auto some) {
    file_.session().open_pages(segment, some);
  });
}

void StagedChange::add_spots(const SpotSpace& space, const Partitioner& spots) {
  change_pages(space, spots, "adding", [&](const Segment& segment, std::span<const u64> some) {
    file_.session().open_pages(segment, some);
    file_.add_spots(segment, some);
  });
}

// Keys that come in the order of their hashes must all go into one segment: one that took only the
// first of them would be overfull at its start. So the new ones are counted first.
void StagedChange::add_to_filter() {
  const Store& store = file_.store();
  const bool repeats = traits(store.kind()).counts_repeats;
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
    any_segment.locate(repeats ? keys : absent,
                       [&](size_t, std::span<const u64> some) { spots->lane(thread).add(some); });
  });
  u64 fresh = count_distinct(*identities, budget_, budget_.working() / 2);
  identities = nullptr;
  const Segment& segment = file_.reserve(fresh, true);
  const SpotSpace space(store, &segment);
  try {
    // A filter that cannot grow must not lose its room, or stop half way, for a full disk.
    if (store.kind() != Kind::bloom) open_pages(space, *spots);
  } catch (const Error&) {
    file_.uncount(segment, fresh);
    throw;
  }
  at_once([&] { add_spots(space, *spots); });
}

void StagedChange::add() {
  if (keys_.size() != 0 && !is_exact(file_.design().kind)) return add_to_filter();
  if (keys_.size() != 0) {
    const SpotSpace space(file_.store());
    const auto spots = locate_all(space);
    if (traits(file_.design().kind).counts_repeats) open_pages(space, *spots);
    at_once([&] { add_spots(space, *spots); });
  }
  at_once([&] {
    for (const Interval& values : ranges_) file_.add_range(values);
  });
}

// A counter must hold enough for all the keys that take from it, so the removal is tried on a copy.
u64 StagedChange::count_absent(const SpotSpace& space, const Partitioner& spots) const {
  std::atomic<u64> absent = 0;
  const bool repeats = traits(file_.design().kind).counts_repeats;
  space.drain(
      spots, 8, budget_, "checking",
      [&](const Part& part, const SpotSpace::Member& member, u64 first, u64 pages) {
        const Segment& segment = *member.segment;
        const Layout& layout = segment.layout();
        Buffer copy(repeats ? pages * kPageBytes : 0);
        std::vector<bool> copied(repeats ? pages : 0);
        read_spots(part, member, [&](std::span<const u64> some) {
          std::array<bool, kBatchKeys> hits;
          segment.test_spots(some, hits.data());
          for (size_t i = 0; repeats && i < some.size(); ++i) {
            const u64 page = layout.page_of(some[i]) - first;
            if (!hits[i]) continue;
            if (!copied[page])
              std::memcpy(copy.data() + page * kPageBytes, segment.page(first + page), kPageBytes);
            copied[page] = true;
            hits[i] = layout.remove(copy.data() - first * kPageBytes, some[i]).has_value();
          }
          absent += std::count(hits.begin(), hits.begin() + static_cast<i64>(some.size()), false);
        });
      });
  return absent;
}

u64 StagedChange::remove(bool skip_absent) {
  if (keys_.size() == 0) return 0;
  const Store& store = file_.store();
  const bool repeats = traits(store.kind()).counts_repeats;
  const SpotSpace space(store);
  const auto spots = locate_all(space);
  std::atomic<u64> skipped = 0;
  file_.session().take_turn([&] {
    if (repeats && file_.session().any_writer_died()) {
      fail(ErrorCode::refused, store.name(),
           ": a writer of this file died, so its counters may be off and a ",
           "remove could lose other keys; it still answers and takes adds, but build it again to "
           "remove");
    }
    const u64 absent = count_absent(space, *spots);
    if (absent != 0 && !skip_absent) {
      fail(ErrorCode::bad_key, store.name(), ": nothing was removed: ", absent,
           " of the keys are absent, or are listed more often than they were added; --skip-bad "
           "passes over them");
    }
    if (!repeats) skipped = absent;
    open_pages(space, *spots);
    file_.session().save_marks();
    const auto take_out = [&](const Segment& segment, std::span<const u64> some) {
      u64 gone = 0;
      u64 cells = 0;
      for (const u64 spot : some) {
        const std::optional<u64> emptied = segment.layout().remove(segment.data(), spot);
        cells += emptied.value_or(0);
        gone += emptied.value_or(0) != 0 ? 1 : 0;
        if (!emptied && repeats) ++skipped;
      }
      file_.uncount(segment, gone);
      if (repeats)
        store.update_word(Word::occupied_cells,
                          [=](u64 held) { return held - std::min(held, cells); });
    };
    at_once([&] { change_pages(space, *spots, "removing", take_out); });
  });
  return skipped;
}

}  // namespace bitsieve
