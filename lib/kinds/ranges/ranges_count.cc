// The size of the intersection of two packed segments, page against page on all threads.
#include <deque>

#include "base/pipeline.h"
#include "kinds/ranges/page_reader.h"
#include "kinds/ranges/ranges.h"
#include "kinds/ranges/ranges_finder.h"
#include "kinds/ranges/ranges_kernels.h"

namespace bitsieve {
namespace {

// A page's members, decoded when they are first needed.
class DecodedPage {
 public:
  void open(const Segment& segment, u64 number) {
    if (segment_ == &segment && number == number_) return;
    segment.require(number);
    segment_ = &segment;
    number_ = number;
    first_ = first_member(segment, number);
    intervals_.clear();
    is_plain_ = decode_values();
    last_ = is_plain_ ? first_ + values().back() : intervals().back().last;
  }

  u128 first() const { return first_; }
  u128 last() const { return last_; }
  // It holds lone values that lie close enough together for values().
  bool is_plain() const { return is_plain_; }
  // Counted from the first.
  std::span<const i64> values() const { return {values_.data<i64>(), size_}; }

  std::span<const Interval> intervals() {
    if (intervals_.empty())
      PageReader(*segment_, number_, segment_->page(number_)).each([this](const Interval& run) {
        intervals_.push_back(run);
      });
    return intervals_;
  }

 private:
  bool decode_values() {
    constexpr u128 kWidest = u128{1} << 61;
    const u8* const page = segment_->page(number_);
    size_ = 0;
    for (u32 i = 0; i < blocks_in(page); ++i) {
      const Block block = block_at(page, i);
      if (!block.is_possible() || block.form != BlockForm::values || block.low_bits > kNarrowBits ||
          size_ + block.numbers > kPageBits || block.first - first_ >= kWidest ||
          u128{block.buckets} << block.low_bits >= kWidest ||
          !ranges_kernels().decode(page, block, static_cast<i64>(block.first - first_),
                                   places_.data<u32>(), values_.data<i64>() + size_))
        return false;
      size_ += block.numbers;
    }
    return size_ != 0;
  }

  const Segment* segment_ = nullptr;
  u64 number_ = 0;
  u128 first_ = 0;
  u128 last_ = 0;
  bool is_plain_ = false;
  size_t size_ = 0;
  Buffer places_{4 * (kPageBits + 64)};
  Buffer values_{8 * (kPageBits + 8)};
  std::vector<Interval> intervals_;
};

void count_pair(DecodedPage& a, DecodedPage& b, WideCount& both) {
  if (a.last() < b.first() || b.last() < a.first()) return;
  if (a.is_plain() && b.is_plain()) {
    const auto bias = static_cast<i64>(a.first() - b.first());
    const auto from = [](std::span<const i64> values, i64 least) {
      return std::span(std::ranges::lower_bound(values, least), values.end());
    };
    both = both + WideCount(ranges_kernels().count_common(from(a.values(), -bias), bias,
                                                          from(b.values(), bias)));
    return;
  }
  const auto from = [](std::span<const Interval> runs, u128 least) {
    return std::span(std::ranges::lower_bound(runs, least, {}, &Interval::last), runs.end());
  };
  std::span ours = from(a.intervals(), b.first());
  std::span theirs = from(b.intervals(), a.first());
  while (!ours.empty() && !theirs.empty()) {
    const Interval shared{std::max(ours[0].first, theirs[0].first),
                          std::min(ours[0].last, theirs[0].last)};
    if (shared.first <= shared.last) both.add(shared);
    ours = ours.subspan(ours[0].last == shared.last ? 1 : 0);
    theirs = theirs.subspan(theirs[0].last == shared.last ? 1 : 0);
  }
}

}  // namespace

WideCount count_shared(const Segment& a, const Segment& b, const Budget& budget, bool keep) {
  constexpr u64 kPagesPerJob = 64;
  struct alignas(kLineBytes) Lane {
    DecodedPage a;
    DecodedPage b;
    WideCount both;
    u64 pages_read = 0;
  };
  const PageIndex& a_index = ranges_finder(a).index();
  const PageIndex& b_index = ranges_finder(b).index();
  const u64 a_pages = member_pages(a.entry());
  const u64 b_pages = member_pages(b.entry());
  std::deque<Lane> lanes(a_pages > kPagesPerJob ? budget.threads : 1);
  run_jobs(lanes.size(), ceil_div(a_pages, kPagesPerJob), [&](const Job& job) {
    Lane& lane = lanes[job.thread];
    const auto open = [&](DecodedPage& page, const Segment& segment, u64 number) {
      if (!keep && ++lane.pages_read % kWindowPages == 0) {
        a.release_all();
        b.release_all();
      }
      page.open(segment, number);
    };
    for (u64 ours = job.number * kPagesPerJob;
         ours < std::min(a_pages, (job.number + 1) * kPagesPerJob); ++ours) {
      // Until it is decoded, a page may reach as far as the next.
      u128 last = ours + 1 < a_pages ? a_index.first_of(a, ours + 1) - 1 : kMaxU128;
      const u128 first = a_index.first_of(a, ours);
      for (u64 theirs = b_index.page_of(b, first);
           theirs < b_pages && b_index.first_of(b, theirs) <= last; ++theirs) {
        open(lane.b, b, theirs);
        if (lane.b.last() < first) continue;
        open(lane.a, a, ours);
        last = lane.a.last();
        count_pair(lane.a, lane.b, lane.both);
      }
    }
  });
  a.require_intact();
  b.require_intact();
  WideCount both;
  for (const Lane& lane : lanes) both = both + lane.both;
  return both;
}

}  // namespace bitsieve
