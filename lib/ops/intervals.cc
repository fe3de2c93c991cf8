#include "ops/intervals.h"

#include <algorithm>
#include <bit>

#include "kinds/ranges.h"
#include "ops/members.h"

namespace bitsieve {
namespace {

class RunSource final : public IntervalSource {
 public:
  RunSource(const Spool& spool, std::span<const Extent> blocks) : spool_(spool), blocks_(blocks) {}

 private:
  std::span<const Interval> refill() override {
    if (blocks_.empty()) return {};
    if (blocks_.size() > 1) spool_.will_fetch(blocks_[1]);
    const std::span<const u8> bytes = spool_.fetch(blocks_.front(), scratch_);
    blocks_ = blocks_.subspan(1);
    return {reinterpret_cast<const Interval*>(bytes.data()), bytes.size() / sizeof(Interval)};
  }

  const Spool& spool_;
  std::span<const Extent> blocks_;
  Buffer scratch_;
};

// Reads a file a page at a time, and unmaps it in steps.
class PageSource : public IntervalSource {
 protected:
  explicit PageSource(bool many) : step_(many ? 1 : 16) {}

  u64 step_;
  std::vector<Interval> found_;
};

class RangesSource final : public PageSource {
 public:
  RangesSource(const Store& store, bool many)
      : PageSource(many), segment_(store.segments().empty() ? nullptr : store.segments().front()) {}

 private:
  std::span<const Interval> refill() override {
    found_.clear();
    if (segment_ == nullptr) return {};
    const u64 first = page_;
    for (; page_ < std::min(first + step_, segment_->pages()); ++page_) {
      segment_->examine(page_);
      const u64 end = std::min(segment_->entry().cells, (page_ + 1) * kIntervalsPerPage);
      for (u64 i = page_ * kIntervalsPerPage; i < end; ++i) {
        const Interval interval = found_.emplace_back(interval_at(segment_->data(), i));
        if (interval.first > interval.last || (i != 0 && interval.first <= last_)) {
          segment_->damaged(page_, "has intervals out of order");
        }
        last_ = interval.last;
      }
    }
    segment_->mapping().release(0, segment_->mapping().size());
    return found_;
  }

  const Segment* segment_;
  u64 page_ = 0;
  u128 last_ = 0;
};

class DenseSource final : public PageSource {
 public:
  DenseSource(const Store& store, unsigned counts, bool many)
      : PageSource(many), members_(store, counts) {
    if (const auto pages = members_.pages()) std::tie(page_, end_) = *pages;
  }

 private:
  static constexpr size_t kWordsAtOnce = 8;

  std::span<const Interval> refill() override {
    found_.clear();
    while (found_.empty()) {
      if (word_ == kPageWords && !next_page()) break;
      for (const size_t stop = word_ + kWordsAtOnce; word_ < stop; ++word_) take_word();
    }
    return found_;
  }

  bool next_page() {
    for (; page_ < end_; ++page_) {
      bool any = false;
      members_.scan(page_, 1, true, [&](u64, const u8* bits) {
        std::memcpy(words_.data(), bits, kPageBytes);
        any = true;
      });
      if (any ? ++pages_read_ % step_ == 0 : page_ % kWindowPages == 0) members_.release_all();
      if (!any) continue;
      base_ = u128{page_++} * kPageBits;
      word_ = 0;
      return true;
    }
    return false;
  }

  void take_word() {
    each_run_of_bits(words_[word_], base_ + 64 * word_, [this](const Interval& run) {
      if (found_.empty() || found_.back().last + 1 != run.first) found_.push_back(run);
      found_.back().last = run.last;
    });
  }

  MemberPages members_;
  u64 page_ = 0;
  u64 end_ = 0;
  u64 pages_read_ = 0;
  std::array<u64, kPageWords> words_{};
  size_t word_ = kPageWords;
  u128 base_ = 0;
};

// Where a source next enters or leaves one of its intervals.
struct Edge {
  u128 at;
  u128 last;
  u32 source;
  bool inside;
};

}  // namespace

std::unique_ptr<IntervalSource> members_of(const Store& store, unsigned counts, bool many) {
  if (store.kind() == Kind::ranges) return std::make_unique<RangesSource>(store, many);
  return std::make_unique<DenseSource>(store, counts, many);
}

void combine_intervals(MergeOp op, const IntervalSources& sources, const TakeInterval& take) {
  std::vector<Edge> heap;
  Interval next;
  for (u32 i = 0; i < sources.size(); ++i) {
    if (sources[i]->next(next)) heap.push_back({next.first, next.last, i, false});
  }
  std::ranges::sort(heap, {}, &Edge::at);
  const auto sift_down = [&heap] {
    for (size_t at = 0, child = 1; child < heap.size(); at = child, child = 2 * at + 1) {
      child += child + 1 < heap.size() && heap[child + 1].at < heap[child].at ? 1 : 0;
      if (heap[at].at <= heap[child].at) break;
      std::swap(heap[at], heap[child]);
    }
  };
  size_t depth = 0;
  bool in_first = false;
  std::optional<u128> start;
  while (!heap.empty()) {
    const u128 at = heap.front().at;
    while (!heap.empty() && heap.front().at == at) {
      Edge& edge = heap.front();
      edge.inside = !edge.inside;
      depth += edge.inside ? 1 : -1;
      if (edge.source == 0) in_first = edge.inside;
      if (edge.inside && edge.last != kMaxU128) {
        edge.at = edge.last + 1;
      } else if (!edge.inside && sources[edge.source]->next(next)) {
        edge = {next.first, next.last, edge.source, false};
      } else {
        edge = heap.back();
        heap.pop_back();
      }
      sift_down();
    }
    const bool member = op == MergeOp::unite       ? depth != 0
                        : op == MergeOp::intersect ? depth == sources.size()
                        : op == MergeOp::subtract  ? in_first && depth == 1
                                                   : depth % 2 != 0;
    if (member && !start) start = at;
    if (!member && start) take({*std::exchange(start, std::nullopt), at - 1});
  }
  if (start) take({*start, kMaxU128});
}

void IntervalRun::append(const Interval& interval) {
  if (!block_.empty() &&
      (interval.first <= block_.back().last || interval.first - 1 == block_.back().last)) {
    block_.back().last = std::max(block_.back().last, interval.last);
    return;
  }
  if (block_.size() == kBlockIntervals) close();
  block_.reserve(kBlockIntervals);
  block_.push_back(interval);
  ++size_;
}

void IntervalRun::close() {
  if (!block_.empty())
    blocks_.push_back(spool_->keep(block_.data(), block_.size() * sizeof(Interval)));
  block_ = {};
  block_.shrink_to_fit();
}

std::unique_ptr<IntervalSource> IntervalRun::read() const {
  return std::make_unique<RunSource>(*spool_, blocks_);
}

u64 write_ranges(Output& output, const IntervalRun& run, const Budget& budget) {
  if (run.size() == 0) return 0;
  SegmentWriter writer = output.begin_segment({.cells = run.size(), .k = 1});
  const auto source = run.read();
  u128 members = 0;
  Window window;
  Interval interval;
  for (u64 first = 0; first < writer.pages(); first += kWindowPages) {
    window.open(first, std::min(kWindowPages, writer.pages() - first));
    window.mark_all();
    for (u64 i = first * kIntervalsPerPage;
         i < window.end() * kIntervalsPerPage && source->next(interval); ++i) {
      put_interval(window.page(first), i - first * kIntervalsPerPage, interval);
      members += interval.last - interval.first + 1;
    }
    window.seal(Kind::ranges, first, window.end());
    writer.append(window, first, window.end());
    budget.report("writing", first * kPageBytes, writer.pages() * kPageBytes);
  }
  writer.finish();
  output.end_segment(writer, run.size());
  output.contents.header.last_rank = members - 1;
  return high_half(members - 1) != 0 || members > kMaxU64 ? kMaxU64 : static_cast<u64>(members);
}

void write_combined(Output& output, MergeOp op, const IntervalSources& sources,
                    const Budget& budget) {
  // The page table comes first in the file, so the intervals are counted before they are written.
  Spool spool(budget, std::min(budget.working(), 16 * kMiB));
  IntervalRun run(spool);
  combine_intervals(op, sources, [&](const Interval& values) { run.append(values); });
  run.close();
  write_ranges(output, run, budget);
}

}  // namespace bitsieve
