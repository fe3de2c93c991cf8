#include "cells/combine.h"

#include "base/count.h"
#include "base/pipeline.h"
#include "cells/cell_math.h"
#include "sets/algebra.h"
#include "simd/kernels.h"

namespace bitsieve {

void combine_pages(SegmentWriter& writer, MergeOp op, std::span<const PageFeed> feeds) {
  writer.write_windows(writer.budget().threads, "merging", [&](Window& window) {
    const u64 first = window.first();
    const u64 end = window.end();
    for (const PageFeed& feed : feeds) {
      const MergeOp step = &feed == feeds.data() ? MergeOp::unite : op;
      u64 next = first;
      const auto skip_to = [&](u64 number) {
        for (; step == MergeOp::intersect && next < number; ++next) {
          if (window.is_marked(next)) std::memset(window.page(next), 0, kPageBytes);
        }
        next = number + 1;
      };
      feed(first, end - first, [&](u64 number, const u8* page) {
        skip_to(number);
        if (!combine_cells(writer.entry().cell_bits, step, window.page(number), page, kPageBytes)) {
          fail(ErrorCode::refused,
               "a counter would go below zero: only a subset of a counting filter's keys can be "
               "subtracted from it");
        }
      });
      skip_to(end);
    }
  });
}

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
  Comparison result = compare_parts(WideCount(a - both), WideCount(b - both), WideCount(both));
  result.exact = exact;
  return result;
}

}  // namespace bitsieve
