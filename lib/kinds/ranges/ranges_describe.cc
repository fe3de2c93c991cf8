#include "keys/value_text.h"
#include "kinds/ranges/page_reader.h"
#include "kinds/ranges/ranges.h"

namespace bitsieve {
namespace {

// Spreads a weight evenly over the stretches from one place to another, both from 0 to 1.
void spread(double from, double to, double weight, std::vector<double>& strip) {
  const auto size = static_cast<double>(strip.size());
  const auto at = [&](double place) {
    return static_cast<size_t>(std::clamp(place * size, 0.0, size - 1));
  };
  if (at(from) >= at(to)) {
    strip[at(from)] += weight;
    return;
  }
  for (size_t i = at(from); i <= at(to); ++i) {
    const auto start = static_cast<double>(i);
    strip[i] += weight * (std::min(to * size, start + 1) - std::max(from * size, start)) /
                ((to - from) * size);
  }
}

}  // namespace

// The strip shows where the members lie: each interval of a small file, or else a sample of pages.
void RangesKind::describe(const Store& store, const SegmentEntry& entry, const SumHistogram&,
                          SegmentInfo& info) const {
  constexpr u64 kStretches = 64;
  constexpr u64 kMostDecoded = 32;
  constexpr u64 kMostSampled = 128;
  const u64 pages = member_pages(entry);
  const auto read = [&](u64 number, auto use) {
    store.with_pages(0, number, 1, false,
                     [&](const SegmentPages& some) { use(PageReader(some, number), some); });
  };
  const auto first_of = [&](u64 number) {
    u128 first = 0;
    read(number, [&](PageReader, const SegmentPages& some) { first = first_member(some, number); });
    return first;
  };
  Interval all{first_of(0), 0};
  read(pages - 1, [&](PageReader reader, const SegmentPages&) {
    reader.each([&](const Interval& interval) { all.last = interval.last; });
  });
  info.m = info.capacity = info.keys;
  info.fill = 1;
  info.bits_set = 0;
  info.range = interval_text(store.scheme().rule, all);
  info.span = static_cast<double>(all.last - all.first) + 1;
  info.strip.assign(kStretches, 0);
  const auto place = [&](u128 value) { return static_cast<double>(value - all.first) / info.span; };
  for (u64 number = 0; pages <= kMostDecoded && number < pages; ++number) {
    read(number, [&](PageReader reader, const SegmentPages&) {
      reader.each([&](const Interval& run) {
        spread(place(run.first), place(run.last), static_cast<double>(run.last - run.first) + 1,
               info.strip);
      });
    });
  }
  const u64 step = ceil_div(pages, kMostSampled);
  u128 from = all.first;
  for (u64 number = 0; pages > kMostDecoded && number < pages; number += step) {
    const u128 to = number + step < pages ? first_of(number + step) : all.last;
    spread(place(std::exchange(from, to)), place(to),
           static_cast<double>(std::min(step, pages - number)), info.strip);
  }
  const double most = std::ranges::max(info.strip);
  for (double& share : info.strip) share /= most;
}

}  // namespace bitsieve
