// A `ranges` file as a stream of intervals: written from one, and read as one.
#include "kinds/ranges/ranges.h"
#include "sets/algebra.h"
#include "sets/interval_sorter.h"

namespace bitsieve {
namespace {

class RangeCollector final : public Collector {
 public:
  explicit RangeCollector(const Budget& budget) : sorter_(budget) {}

  void add(unsigned thread, const HashedKeys& keys) override { sorter_.add(thread, keys); }
  void add_range(unsigned thread, const Interval& values) override { sorter_.add(thread, values); }

  void write(Output& output, const Approve& approve) override {
    approve(write_ranges(output, sorter_.finish()));
  }

 private:
  IntervalSorter sorter_;
};

// Reads a few pages at a time, and unmaps them.
class RangesSource final : public IntervalSource {
 public:
  RangesSource(const Store& store, bool many)
      : step_(many ? 1 : 32),
        segment_(store.segments().empty() ? nullptr : store.segments().front()) {}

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
    segment_->release_all();
    return found_;
  }

  u64 step_;
  const Segment* segment_;
  std::vector<Interval> found_;
  u64 page_ = 0;
  u128 last_ = 0;
};

}  // namespace

u64 write_ranges(Output& output, const IntervalRun& run) {
  if (run.size() == 0) return 0;
  SegmentWriter writer =
      output.begin_segment({.cells = run.size(), .k = 1, .cell_bits = 8 * kIntervalBytes});
  const auto source = run.read();
  u128 members = 0;
  writer.write_windows(1, "writing", [&](Window& window) {
    window.mark_all();
    u8* const pages = window.page(window.first());
    Interval interval;
    for (u64 i = 0;
         i < (window.end() - window.first()) * kIntervalsPerPage && source->next(interval); ++i) {
      put_interval(pages, i, interval);
      members += interval.last - interval.first + 1;
    }
  });
  output.end_segment(writer, run.size());
  output.contents.header.last_rank = members - 1;
  return high_half(members - 1) != 0 || members > kMaxU64 ? kMaxU64 : static_cast<u64>(members);
}

void RangesKind::lay_out_empty(const BuildSpec&, bool for_plan, Contents&) const {
  require(!for_plan, "a ranges file takes 32 bytes an interval, and needs no plan");
}

std::unique_ptr<Collector> RangesKind::collect(const BuildSpec&, const Budget& budget) const {
  return std::make_unique<RangeCollector>(budget);
}

std::unique_ptr<IntervalSource> RangesKind::members(const Store& store, unsigned /*counts*/,
                                                    bool many) const {
  return std::make_unique<RangesSource>(store, many);
}

void RangesKind::write_members(Output& output, const Store& like, MergeOp op,
                               const IntervalSources& sources) const {
  output.contents.header = {id, like.scheme()};
  // The page table comes first in the file, so the intervals are counted before they are written.
  Spool spool(output.budget(), std::min(output.budget().of(share::kResult), 16 * kMiB));
  IntervalRun run(spool);
  combine_intervals(op, sources, [&](const Interval& values) { run.append(values); });
  run.close();
  write_ranges(output, run);
}

void RangesKind::merge(Output& output, const Stores& inputs, const MergeOptions& options) const {
  output.contents.notes &= ~kNoteInterrupted;
  IntervalSources sources;
  for (const auto& input : inputs)
    sources.push_back(ops_of(*input).members(*input, kAnyCount, inputs.size() > kFewFiles));
  write_members(output, *inputs.front(), options.op, sources);
}

Comparison RangesKind::compare(const Store& a, const Store& b, const Budget&, bool /*keep*/) const {
  return compare_intervals(*ops_of(a).members(a, kAnyCount, false),
                           *ops_of(b).members(b, kAnyCount, false));
}

}  // namespace bitsieve
