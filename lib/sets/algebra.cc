#include "sets/algebra.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/count.h"

namespace bitsieve {
namespace {

// Where a source next enters or leaves one of its intervals.
struct Edge {
  u128 at;
  u128 last;
  IntervalSource* source;
  bool inside = false;

  // False if the source has no more edges.
  bool advance() {
    if (inside) {
      at = last + 1;
      return last != kMaxU128;
    }
    Interval next;
    if (!source->next(next)) return false;
    at = next.first;
    last = next.last;
    return true;
  }
};

// Calls `visit(at, depth, in_first)` at each value where a source enters or leaves an interval:
// from there on, so many sources hold the values.
template <class Visit>
void sweep(const IntervalSources& sources, Visit visit) {
  std::vector<Edge> edges;
  edges.reserve(sources.size());
  std::vector<Edge*> heap;
  for (const auto& source : sources) {
    if (edges.emplace_back(Edge{0, 0, source.get()}).advance()) heap.push_back(&edges.back());
  }
  std::ranges::sort(heap, {}, &Edge::at);
  size_t size = heap.size();
  const auto sift_down = [&size, heap = heap.data()] {
    for (size_t at = 0, child = 1; child < size; at = child, child = 2 * at + 1) {
      child += child + 1 < size && heap[child + 1]->at < heap[child]->at ? 1 : 0;
      if (heap[at]->at <= heap[child]->at) break;
      std::swap(heap[at], heap[child]);
    }
  };
  if (size == 0) return;
  u128 at = heap.front()->at;
  size_t depth = 0;
  for (; size != 0; sift_down()) {
    Edge& edge = *heap.front();
    if (edge.at != at) visit(std::exchange(at, edge.at), depth, edges.front().inside);
    edge.inside = !edge.inside;
    depth += edge.inside ? 1 : -1;
    if (!edge.advance()) heap.front() = heap[--size];
  }
  visit(at, depth, edges.front().inside);
}

}  // namespace

void combine_intervals(MergeOp op, const IntervalSources& sources, const TakeInterval& take) {
  u128 start = 0;
  bool inside = false;
  sweep(sources, [&](u128 at, size_t depth, bool in_first) {
    const bool member = op == MergeOp::unite       ? depth != 0
                        : op == MergeOp::intersect ? depth == sources.size()
                        : op == MergeOp::subtract  ? in_first && depth == 1
                                                   : depth % 2 != 0;
    if (member && !inside) start = at;
    if (!member && inside) take({start, at - 1});
    inside = member;
  });
  if (inside) take({start, kMaxU128});
}

void each_run(std::unique_ptr<IntervalSource> source, const TakeInterval& take) {
  IntervalSources sources;
  sources.push_back(std::move(source));
  combine_intervals(MergeOp::unite, sources, take);
}

Comparison compare_intervals(const IntervalSources& sources) {
  // The values that are in neither, only in the first, only in the second, and in both.
  std::array<WideCount, 4> counts;
  size_t state = 0;
  u128 start = 0;
  sweep(sources, [&](u128 at, size_t depth, bool in_first) {
    if (state != 0) counts[state].add({start, at - 1});
    start = at;
    state = 2 * depth - (in_first ? 1 : 0);
  });
  counts[state].add({start, kMaxU128});
  const auto& [neither, a, b, both] = counts;
  return {(a + both).count(),
          (b + both).count(),
          (a + b + both).count(),
          both.count(),
          a.count(),
          b.count(),
          0,
          true};
}

}  // namespace bitsieve
