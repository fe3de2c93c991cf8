#include <mutex>

#include "kinds/ranges/page_reader.h"
#include "kinds/ranges/ranges.h"
#include "kinds/ranges/ranges_finder.h"

namespace bitsieve {
namespace {

struct Record {
  u64 window;
  u64 key;
  u128 value;
};

// Groups lookups by the window of pages in which they will end.
class GroupedRanges final : public GroupedLookup {
 public:
  GroupedRanges(const Store& store, u64 windows, const Budget& budget)
      : GroupedLookup(budget, sizeof(Record), windows - 1, 1),
        store_(store),
        segment_(*store.segments().front()),
        count_(windows),
        known_(windows),
        starts_(windows * sizeof(u128)) {}

 private:
  u128 start_of(u64 window) const {
    if (!known_.contains(window)) [[unlikely]] {
      const std::lock_guard lock(mutex_);
      if (!known_.contains(window)) {
        segment_.require(window * kWindowPages);
        starts_.data<u128>()[window] = first_member(segment_, window * kWindowPages);
        release(window);
        known_.insert(window);
      }
    }
    return starts_.data<u128>()[window];
  }

  // The only window that can hold the value. It reads one page of each window that it passes.
  u64 find(u128 value) const {
    u64 found = 0;
    for (u64 left = count_; left > 1; left -= left / 2) {
      found += left / 2 & -static_cast<u64>(start_of(found + left / 2) <= value);
    }
    return found;
  }

  void put(Partitioner::Lane& lane, u64 first, const HashedKeys& keys) const override {
    std::array<Record, kBatchKeys> records;
    for (size_t i = 0; i < keys.size; ++i)
      records[i] = {find(keys.value(i)), first + i, keys.value(i)};
    lane.add(std::span<const Record>(records.data(), keys.size));
  }

  void test(const Partitioner& records) override {
    std::optional<Scan> scan;
    if (size() > count_) scan.emplace(store_);
    const auto work = [&](const Job&, const Part& part) {
      part.read_all<Record>([&](std::span<const Record> run) { test(part.first_key(), run); },
                            kBatchKeys);
      if (part.bytes() != 0) release(part.first_key());
    };
    records.drain(
        1, budget_.of(share::kSpotSplit), budget_.threads, work, [&](const Job&, const Part& part) {
          budget_.report("looking up", part.first_key() * kHugePageBytes, count_ * kHugePageBytes);
        });
  }

  void test(u64 window, std::span<const Record> records) {
    std::array<std::array<u64, kBatchKeys>, 2> halves;
    std::array<bool, kBatchKeys> hits;
    for (size_t i = 0; i < records.size(); ++i) {
      halves[0][i] = static_cast<u64>(records[i].value);
      halves[1][i] = high_half(records[i].value);
    }
    const u64 first = window * kWindowPages;
    ranges_finder(segment_).find_within(
        segment_, first, std::min(kWindowPages, member_pages(segment_.entry()) - first),
        {records.size(), {halves[0].data(), halves[1].data()}}, hits.data());
    segment_.require_intact();
    mark(records, hits.data());
  }

  void release(u64 window) const {
    segment_.release(window * kWindowPages, kWindowPages);
    if (!is_flat(segment_.entry()))
      ranges_finder(segment_).index().release(segment_, window * kWindowPages);
  }

  const Store& store_;
  const Segment& segment_;
  u64 count_;
  BitSet known_;
  Buffer starts_;
  mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<GroupedLookup> RangesKind::group(const Store& store, const Budget& budget) const {
  if (store.segments().empty()) return group_by_spot(store, budget);
  return std::make_unique<GroupedRanges>(
      store, ceil_div(member_pages(store.entries().front()), kWindowPages), budget);
}

}  // namespace bitsieve
