// A `ranges` file as a stream of intervals: built from one, read as one, and combined with others.
#include "kinds/ranges/ranges.h"
#include "kinds/ranges/ranges_finder.h"
#include "kinds/ranges/ranges_source.h"
#include "kinds/ranges/ranges_writer.h"
#include "sets/algebra.h"
#include "sets/interval_sorter.h"

namespace bitsieve {
namespace {

constexpr u64 kPagesHeld = 32;

class RangeCollector final : public Collector {
 public:
  explicit RangeCollector(const Budget& budget) : sorter_(budget) {}

  void add(unsigned thread, const HashedKeys& keys) override { sorter_.add(thread, keys); }
  void add_range(unsigned thread, const Interval& values) override { sorter_.add(thread, values); }
  void write(Output& output, const Approve& approve) override;

 private:
  IntervalSorter sorter_;
};

// Returns the number of members, as RangesWriter does.
u64 write_combined(Output& output, MergeOp op, const IntervalSources& sources) {
  RangesWriter writer(output);
  combine_intervals(op, sources, [&](const Interval& values) { writer.append(values); });
  return writer.finish();
}

void RangeCollector::write(Output& output, const Approve& approve) {
  approve(write_combined(output, MergeOp::unite, sorter_.finish()));
}

const Segment* packed_segment(const Store& store) {
  const bool packed = store.kind().id == Kind::ranges && !store.segments().empty() &&
                      !is_flat(store.entries().front());
  return packed ? store.segments().front() : nullptr;
}

// The changes, a stretch of values at a time.
class Changes {
 public:
  explicit Changes(IntervalSource& source) : source_(source), more_(source.next(next_)) {}

  bool reach(u128 last) const { return more_ && next_.first <= last; }

  // Those up to this value.
  class Part final : public IntervalSource {
   public:
    Part(Changes& all, u128 last) : all_(all), last_(last) {}

   private:
    std::span<const Interval> refill() override {
      if (!all_.reach(last_)) return {};
      now_ = {std::exchange(all_.next_.first, last_ + 1), std::min(all_.next_.last, last_)};
      if (all_.next_.last <= last_) all_.more_ = all_.source_.next(all_.next_);
      return {&now_, 1};
    }

    Changes& all_;
    u128 last_;
    Interval now_;
  };

 private:
  IntervalSource& source_;
  Interval next_;
  bool more_;
};

bool is_half_empty(const Segment& segment, u64 number) {
  segment.require(number);
  const u8* const page = segment.page(number);
  return blocks_in(page) == 0 || block_at(page, blocks_in(page) - 1).end() < kPageRoom / 2;
}

}  // namespace

void RangesKind::lay_out_empty(const BuildSpec&, bool for_plan, Contents&) const {
  require(!for_plan,
          "a ranges file takes about 2 + log2(span / values) bits a value, and needs no plan");
}

std::unique_ptr<Collector> RangesKind::collect(const BuildSpec&, const Budget& budget) const {
  return std::make_unique<RangeCollector>(budget);
}

std::unique_ptr<IntervalSource> RangesKind::members(const Store& store, unsigned /*counts*/,
                                                    bool many) const {
  if (store.segments().empty()) return std::make_unique<RangesSource>();
  const Segment& segment = *store.segments().front();
  return std::make_unique<RangesSource>(segment, 0, member_pages(segment.entry()),
                                        many ? 1 : kPagesHeld);
}

void RangesKind::write_changed(Output& output, const Store& old, MergeOp op,
                               std::unique_ptr<IntervalSource> changes) const {
  output.contents.header = {id, old.scheme()};
  const Segment* const segment = packed_segment(old);
  IntervalSources sources(2);
  if (segment == nullptr) {
    sources[0] = members(old, kAnyCount, false);
    sources[1] = std::move(changes);
    write_combined(output, op, sources);
    return;
  }
  RangesWriter writer(output);
  writer.count_copied(old.header().last_rank + 1, segment->keys());
  const PageIndex& index = ranges_finder(*segment).index();
  Changes rest(*changes);
  bool is_open = false;  // A page that is left with few members joins the next small one.
  for (u64 number = 0, pages = member_pages(segment->entry()); number < pages; ++number) {
    if (number % kWindowPages == 0) segment->release_all();
    const u128 last = number + 1 < pages ? index.first_of(*segment, number + 1) - 1 : kMaxU128;
    is_open = rest.reach(last) || (is_open && is_half_empty(*segment, number));
    if (!is_open) {
      writer.copy_page(*segment, number, index.first_of(*segment, number));
      continue;
    }
    RangesSource replaced(*segment, number, number + 1, kPagesHeld);
    each_run(replaced, [&](const Interval& run) { writer.uncount(run); });
    sources[0] = std::make_unique<RangesSource>(*segment, number, number + 1, kPagesHeld);
    sources[1] = std::make_unique<Changes::Part>(rest, last);
    combine_intervals(op, sources, [&](const Interval& values) { writer.append(values); });
    for (Interval unused; sources[1]->next(unused);) continue;
  }
  writer.finish();
}

void RangesKind::merge(Output& output, const Stores& inputs, const MergeOptions& options) const {
  output.contents.notes &= ~kNoteInterrupted;
  output.contents.header = {id, inputs.front()->scheme()};
  IntervalSources sources;
  for (const auto& input : inputs)
    sources.push_back(ops_of(*input).members(*input, kAnyCount, inputs.size() > kFewFiles));
  write_combined(output, options.op, sources);
}

Comparison RangesKind::compare(const Store& a, const Store& b, const Budget& budget,
                               bool keep) const {
  if (packed_segment(a) == nullptr || packed_segment(b) == nullptr)
    return compare_intervals(*ops_of(a).members(a, kAnyCount, false),
                             *ops_of(b).members(b, kAnyCount, false));
  const WideCount both = count_shared(*packed_segment(a), *packed_segment(b), budget, keep);
  return compare_parts(WideCount::of_rank(a.header().last_rank) - both,
                       WideCount::of_rank(b.header().last_rank) - both, both);
}

}  // namespace bitsieve
