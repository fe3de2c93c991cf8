#include "cells/fill.h"

#include <algorithm>

#include "cells/cell_math.h"

namespace bitsieve {
namespace {

// Beyond this, splitting the records once more costs less than the misses of a wider window.
constexpr u64 kWidestWindow = 16 * kMiB;

// Parts end in the middle of pages, so the first and last page of a window may also get cells from
// its neighbours. They are put together here, in order.
class Stitcher {
 public:
  explicit Stitcher(SegmentWriter& writer) : writer_(writer) {}

  void take(Window& window) {
    if (window.first() == window.end()) return;
    const u64 last = window.end() - 1;
    add_to_edge(window, window.first());
    if (last == window.first()) return;
    flush();
    writer_.append(window, window.first() + 1, last);
    add_to_edge(window, last);
  }

  void flush() {
    writer_.append_whole(edge_);
    edge_.open(0, 0);
  }

 private:
  void add_to_edge(Window& window, u64 number) {
    if (edge_.first() != number || edge_.end() == number) {
      flush();
      edge_.open(number, 1);
    }
    if (!window.is_marked(number)) return;
    combine_cells(writer_.entry().cell_bits, MergeOp::unite, edge_.page(number),
                  window.page(number), kPageBytes);
  }

  SegmentWriter& writer_;
  Window edge_;
};

}  // namespace

Filling filling_for(const Layout& layout) {
  return {
      .page_factor = layout.page_factor(),
      .apply = [&layout](Pages pages, std::span<const u64> spots) { layout.add(pages, spots); }};
}

void fill_pages(SegmentWriter& writer, const Partitioner& records, const Filling& filling) {
  const Budget& budget = writer.budget();
  const u64 end = writer.pages();
  const u64 shift = filling.page_shift;
  const auto page_of = [&](u64 record) { return scale(record, filling.page_factor); };
  const unsigned threads = end * kPageBytes + records.bytes() < kMiB ? 1 : budget.threads;
  std::vector<Window> windows(slots_for(threads));
  const u64 window_bytes = std::min(kWidestWindow, budget.of(share::kWindows) / windows.size());

  const auto work = [&](const Job& job, const Part& part) {
    Window& window = windows[job.slot];
    const u64 from = std::clamp(page_of(part.first_key()), shift, end + shift) - shift;
    const u64 to = std::clamp(page_of(part.last_key()) + 1, shift, end + shift) - shift;
    window.open(from, to - from);
    if (filling.preload) filling.preload(window);
    const bool dense = part.bytes() / 8 > 8 * (to - from);
    if (dense) window.mark_all();
    part.read_all<u64>([&](std::span<const u64> run) {
      for (size_t i = 0; !dense && i < run.size(); ++i) window.mark(page_of(run[i]) - shift);
      filling.apply(window.pages(shift), run);
    });
    if (to > from) window.seal(writer.entry().cell_bits, from + 1, to - 1);
  };
  Stitcher stitcher(writer);
  records.drain(spots_within(window_bytes / kPageBytes, filling.page_factor),
                budget.of(share::kFillSplit), threads, work, [&](const Job& job, const Part&) {
                  stitcher.take(windows[job.slot]);
                  budget.report("writing", windows[job.slot].end() * kPageBytes, end * kPageBytes);
                });
  stitcher.flush();
  writer.finish();
}

}  // namespace bitsieve
