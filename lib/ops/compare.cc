#include <algorithm>
#include <cmath>

#include "base/count.h"
#include "base/pipeline.h"
#include "ops/combine.h"
#include "ops/filter.h"
#include "ops/intervals.h"
#include "ops/members.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

// Cells that are occupied: in the first file, in the second, and in both.
struct Overlap {
  u64 a = 0;
  u64 b = 0;
  u64 both = 0;
};

// One file's pages, as a bit for each cell.
struct BitFeed {
  PageFeed feed;
  bool in_place;  // The bits stay where they are after the call.
};

Overlap count_overlap(const BitFeed& a, const BitFeed& b, u64 first, u64 end, bool count_each,
                      const Budget& budget) {
  struct alignas(kLineBytes) Lane {
    Overlap total;
    Window copies;
    std::vector<const u8*> pages;
  };
  std::vector<Lane> lanes(budget.threads);
  const Kernels& simd = kernels();
  const auto work = [&](const Job& job) {
    Lane& lane = lanes[job.thread];
    const u64 from = first + job.number * kWindowPages;
    const u64 count = std::min(kWindowPages, end - from);
    lane.pages.assign(count, nullptr);
    if (!a.in_place) lane.copies.open(0, count);
    a.feed(from, count, [&](u64 number, const u8* bits) {
      if (count_each) lane.total.a += simd.count_bits(bits, kPageBytes, kMaxU64);
      if (!a.in_place)
        bits = static_cast<u8*>(std::memcpy(lane.copies.page(number - from), bits, kPageBytes));
      lane.pages[number - from] = bits;
    });
    b.feed(from, count, [&](u64 number, const u8* bits) {
      if (count_each) lane.total.b += simd.count_bits(bits, kPageBytes, kMaxU64);
      const u8* const other = lane.pages[number - from];
      if (other != nullptr) lane.total.both += simd.count_common_bits(other, bits, kPageBytes);
    });
  };
  run_jobs(budget.threads, ceil_div(end - first, kWindowPages), work, [&](const Job& job) {
    budget.report("comparing", job.number * kHugePageBytes, (end - first) * kPageBytes);
  });
  Overlap total;
  for (const Lane& lane : lanes)
    total = {total.a + lane.total.a, total.b + lane.total.b, total.both + lane.total.both};
  return total;
}

Comparison from_sizes(u64 a, u64 b, u64 both, bool exact) {
  const u64 either = a + b - both;
  return {to_count(a),
          to_count(b),
          to_count(either),
          to_count(both),
          to_count(a - both),
          to_count(b - both),
          0,
          exact};
}

Comparison compare_filters(const Store& a, const Store& b, const Budget& budget, bool keep) {
  require_alike(a, b, "compare");
  const auto bits_of = [keep](const Store& store) -> BitFeed {
    const Segment& segment = *store.segments().front();
    const bool wide = cell_bits(store.kind()) > 1;
    return {[&segment, keep, wide](u64 first, u64 count, const Segment::TakePage& take) {
              alignas(kLineBytes) std::array<u8, kPageBytes> bits{};
              segment.scan(
                  first, count,
                  [&](u64 number, const u8* page) {
                    if (wide) cells_to_bits(segment.kind(), page, kAnyCount, bits.data());
                    take(number, wide ? bits.data() : page);
                  },
                  keep);
            },
            keep && !wide};
  };
  const Segment& first = *a.segments().front();
  const Overlap cells = count_overlap(bits_of(a), bits_of(b), 0, first.pages(), true, budget);
  const double in_a = estimate_keys(first.entry(), cells.a);
  const double in_b = estimate_keys(first.entry(), cells.b);
  const double in_either = estimate_keys(first.entry(), cells.a + cells.b - cells.both);
  // The stored counts are the better figures; the cells give the share that is common.
  const u64 size_a = first.keys();
  const u64 size_b = b.segments().front()->keys();
  const double share = in_a + in_b == 0 ? 0 : std::max(0.0, 1 - in_either / (in_a + in_b));
  const u64 both = std::llround(share * static_cast<double>(size_a + size_b));
  return from_sizes(size_a, size_b, std::min({both, size_a, size_b}), false);
}

Comparison compare_dense(const Store& a, const Store& b, const Budget& budget, bool keep) {
  const auto bits_of = [keep](const Store& store) -> BitFeed {
    return {[&store, keep](u64 first, u64 count, const Segment::TakePage& take) {
              MemberPages(store).scan(first, count, keep, take);
            },
            keep && store.kind() == Kind::bitmap};
  };
  const auto size_of = [&](const Store& store) {
    const MemberPages members(store);
    const auto [first, end] = members.pages().value_or(std::pair(0, 0));
    // The sums and counts of a file that is open for writing lag behind its cells.
    if (store.word(Word::epoch) % 2 != 0)
      return count_overlap(bits_of(store), bits_of(store), first, end, false, budget).both;
    u64 size = 0;
    for (const Segment* segment : store.segments()) {
      // A bitmap's count can be off where an add raced a remove.
      const bool counted = store.kind() == Kind::tally || store.word(Word::notes) == 0;
      size += counted ? segment->keys() : 0;
      if (!counted)
        segment->each_entry(
            [&](u64 number, PageEntry) { size += segment->page_entry(number).sum(); });
    }
    return size;
  };
  const auto in_a = MemberPages(a).pages().value_or(std::pair(0, 0));
  const auto in_b = MemberPages(b).pages().value_or(std::pair(0, 0));
  const u64 first = std::max(in_a.first, in_b.first);
  const u64 end = std::max(first, std::min(in_a.second, in_b.second));
  const u64 both = count_overlap(bits_of(a), bits_of(b), first, end, false, budget).both;
  return from_sizes(std::max(both, size_of(a)), std::max(both, size_of(b)), both, true);
}

Comparison compare_intervals(const Store& a, const Store& b) {
  const std::array sources = {members_of(a), members_of(b)};
  std::array<Interval, 2> now;
  std::array more = {sources[0]->next(now[0]), sources[1]->next(now[1])};
  std::array<WideCount, 2> size;
  std::array<WideCount, 2> only;
  WideCount either;
  WideCount both;
  // Takes the lowest stretch in which neither file enters or leaves an interval.
  while (more[0] || more[1]) {
    const size_t low = !more[0] || (more[1] && now[1].first < now[0].first) ? 1 : 0;
    const Interval& other = now[1 - low];
    const bool shared = more[1 - low] && other.first == now[low].first;
    Interval stretch = now[low];
    if (more[1 - low]) stretch.last = std::min(stretch.last, shared ? other.last : other.first - 1);
    either.add(stretch);
    (shared ? both : only[low]).add(stretch);
    for (size_t side = 0; side < 2; ++side) {
      if (side != low && !shared) continue;
      size[side].add(stretch);
      now[side].first = stretch.last + 1;
      if (now[side].last == stretch.last) more[side] = sources[side]->next(now[side]);
    }
  }
  return {size[0].count(),
          size[1].count(),
          either.count(),
          both.count(),
          only[0].count(),
          only[1].count(),
          0,
          true};
}

}  // namespace

Comparison compare_stores(const Store& a, const Store& b, const Budget& budget, bool keep) {
  require_same_keys(a, b);
  Comparison result = !is_exact(a.kind()) ? compare_filters(a, b, budget, keep)
                      : a.kind() == Kind::ranges || b.kind() == Kind::ranges
                          ? compare_intervals(a, b)
                          : compare_dense(a, b, budget, keep);
  result.jaccard = result.either == 0 ? 1 : result.both.approximate() / result.either.approximate();
  return result;
}

Comparison compare(const fs::path& a, const fs::path& b, const Resources& resources) {
  const Store first(a);
  const Store second(b);
  const std::array scans = {Scan(first), Scan(second)};
  return compare_stores(first, second, Budget(resources, {}), false);
}

Comparison compare(const Filter& a, const Filter& b) {
  const auto first = a.impl().store();
  const auto second = b.impl().store();
  const bool keep = first->end() + second->end() <= first->budget().map_room;
  std::vector<Scan> scans;
  for (const Store* store : {first.get(), second.get()}) {
    if (!std::ranges::all_of(store->segments(), &Segment::all_checked)) scans.emplace_back(*store);
  }
  return compare_stores(*first, *second, first->budget(), keep);
}

}  // namespace bitsieve
