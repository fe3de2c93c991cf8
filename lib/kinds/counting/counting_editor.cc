#include <cmath>

#include "cells/filter_editor.h"
#include "cells/staged_change.h"
#include "kinds/counting/counting.h"
#include "kinds/kind.h"
#include "spill/distinct.h"

namespace bitsieve {
namespace {

// The expected number of false positives among the keys of a remove that is refused.
constexpr double kLikely = 0.01;

class CountingEditor final : public FilterEditor {
 public:
  using FilterEditor::FilterEditor;

  // It takes all its keys, so it needs only the number of the new ones.
  void add(const HashedKeys& keys, std::span<const Interval> /*ranges*/) override {
    if (keys.size == 0) return;
    HashBuffer buffer;
    u64 fresh = absent_of(keys, buffer).size;
    const WritableStore::Change change(file());
    open_pages(change, *store().segments().back(), keys.first());
    const Segment& segment = reserve(fresh, true);
    change.apply([&] { add_spots(segment, keys.first()); });
  }

  void add(StagedChange& change) override {
    const Budget& budget = store().budget();
    const SpotSpace space(store());
    const auto spots = change.locate_all(space, half(share::kRecords));
    auto absent = change.make_partitioner(kMaxU64, half(share::kRecords));
    space.drain(*spots, 8, budget, "looking up", [&](const SpotSpace::Stretch& stretch) {
      stretch.read_spots([&](std::span<const u64> some) {
        std::array<bool, kBatchKeys> hits;
        test_spots(*stretch.member.segment, some, hits.data());
        HashBuffer buffer;
        absent->lane(stretch.thread)
            .add(buffer.select({some.size(), {some.data()}}, hits.data(), false).first());
      });
    });
    u64 fresh = count_distinct(*absent, budget, budget.of(share::kCountingNew));
    absent = nullptr;
    reserve(fresh, true);
    change.add_spots(space, *spots, fresh);
  }

  void add_spots(const Segment& segment, std::span<const u64> spots) override {
    add_counted(segment, spots, Word::occupied_cells);
  }

  // A counter must hold enough for all the keys that take from it, so the removal is tried on a
  // copy.
  u64 count_absent(const SpotSpace::Stretch& stretch) const override {
    const Segment& segment = *stretch.member.segment;
    const u64 first = stretch.first_page;
    const Layout& layout = layout_of(segment);
    Buffer copy(stretch.pages * kPageBytes);
    std::vector<bool> copied(stretch.pages);
    u64 absent = 0;
    stretch.read_spots([&](std::span<const u64> some) {
      std::array<bool, kBatchKeys> hits;
      test_spots(segment, some, hits.data());
      for (size_t i = 0; i < some.size(); ++i) {
        const u64 page = layout.page_of(some[i]) - first;
        if (hits[i] && !copied[page]) {
          std::memcpy(copy.data() + page * kPageBytes, segment.page(first + page), kPageBytes);
          copied[page] = true;
        }
        absent += hits[i] && layout.remove({copy.data(), first}, some[i]) ? 0 : 1;
      }
    });
    return absent;
  }

  // Where many keys were never added, some that look present were not either, and to remove one of
  // those takes other keys with it.
  void approve_remove(u64 absent) const override {
    const SegmentEntry& entry = store().entries().front();
    const double rate = ops_of(store()).rate(store().scheme(), entry, load_of(entry));
    if (static_cast<double>(absent) * rate < kLikely) return;
    fail(ErrorCode::refused, store().name(),
         "nothing was removed: {} of the keys are absent, so one that looks present may be a false "
         "positive, and removing that would lose other keys; give only keys that were added",
         absent);
  }

 private:
  double load_of(const SegmentEntry& entry) const {
    return estimate_keys(entry, store().word(Word::occupied_cells));
  }

  // Counters that stuck stay when their keys go, so the count of keys alone does not show the load.
  void require_room(const Segment& segment, u64 keys) const override {
    const auto room =
        static_cast<double>(std::max(segment.entry().limit, segment.entry().capacity));
    const double load = load_of(segment.entry());
    // The root is about six deviations of that estimate.
    if (load + static_cast<double>(keys) <= room + std::sqrt(room) ||
        load < static_cast<double>(segment.keys()) + std::sqrt(room))
      return;
    fail(ErrorCode::full, store().name(),
         "is at capacity: {} of its counters have stuck, and take the room of removed keys; build "
         "it again",
         store().word(Word::full_cells));
  }
};

}  // namespace

std::unique_ptr<Editor> edit_counters(WritableStore& file) {
  return std::make_unique<CountingEditor>(file);
}

}  // namespace bitsieve
