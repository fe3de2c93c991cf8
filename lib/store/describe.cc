#include "store/describe.h"

#include <algorithm>
#include <cmath>

#include "base/count.h"
#include "keys/key_list.h"
#include "kinds/bitmap.h"
#include "kinds/cells.h"
#include "kinds/classic.h"
#include "store/sampled_rate.h"
#include "store/segment_writer.h"

namespace bitsieve {
namespace {

constexpr u64 kStripLength = 64;
constexpr u64 kTableStep = 16 * kWindowPages;  // Their pages take address space, though unread.

double ratio(u64 part, u64 whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double expected_fill(const SegmentEntry& entry, u64 keys) {
  return -std::expm1(-ratio(keys, entry.cells) * entry.k);
}

SegmentInfo describe_entry(const Design& design, const SegmentEntry& entry) {
  SegmentInfo info;
  info.pages = entry.pages(design.kind);
  info.m = entry.cells;
  info.k = entry.k;
  info.salt = entry.salt;
  info.capacity = is_exact(design.kind) ? entry.cells : entry.capacity;
  info.fpr_target = entry.fpr;
  if (design.kind == Kind::bitmap || design.kind == Kind::tally) {
    info.range = interval_text(design.rule, values_of(design.kind, entry));
  }
  return info;
}

// Passes on the sum of each page's cells.
template <class Take>
void each_sum(const Store& store, unsigned segment, u64 first, u64 end, Take take) {
  std::vector<u64> open;
  for (; first < end; first += kTableStep) {
    const u64 count = std::min(kTableStep, end - first);
    store.with_pages(segment, first, count, false, [&](const SegmentPages& pages) {
      for (u64 number = first; number < first + count; ++number) {
        const PageEntry entry = pages.page_entry(number);
        entry.is_open() ? open.push_back(number) : take(entry.sum());
      }
    });
    for (const u64 number : std::exchange(open, {})) {
      store.with_pages(segment, number, 1, true, [&](const SegmentPages& pages) {
        pages.examine(number);
        take(take_census(store.kind(), pages.page(number)).sum);
      });
    }
  }
}

SegmentInfo describe_segment(const Store& store, unsigned index) {
  const Kind kind = store.kind();
  const SegmentEntry& entry = store.entries()[index];
  SegmentInfo info = describe_entry(store.design(), entry);
  info.keys = store.word(key_count_word(index));
  const u64 stretches = std::min(kStripLength, info.pages);
  SumHistogram sums;
  for (u64 stretch = 0, number = 0; stretch < stretches; ++stretch) {
    const u64 start = std::exchange(number, info.pages * (stretch + 1) / stretches);
    u64 total = 0;
    each_sum(store, index, start, number, [&](u64 sum) {
      total += sum;
      sums.add(sum);
    });
    const u64 per_page = cells_per_page(kind);
    info.strip.push_back(ratio(total, std::min(number * per_page, entry.cells) - start * per_page));
    info.bits_set += total;
  }
  if (kind == Kind::bitmap) info.keys = info.bits_set;
  const u64 occupied = kind == Kind::counting ? store.word(Word::occupied_cells)
                       : is_exact(kind)       ? info.keys
                                              : info.bits_set;
  info.fill = ratio(occupied, entry.cells);
  // The sums of wider cells show where the keys are, but not how many cells they occupy.
  const double to_fill = info.bits_set == 0 ? 0 : info.fill / ratio(info.bits_set, entry.cells);
  for (double& fill : info.strip) fill = std::min(1.0, fill * to_fill);
  if (kind == Kind::ranges) {
    info.strip.clear();
    info.bits_set = 0;
  }
  info.fpr_now = present_rate(store.design(), entry, sums, occupied);
  if (defies_theory(store.design(), entry)) info.fpr_now = sampled_rate(store, info.fpr_now);
  return info;
}

Info summarize(const Header& header, std::vector<SegmentInfo> segments) {
  Info info;
  info.format_version = kFormatVersion;
  info.kind = header.design.kind;
  info.hash = header.design.hash;
  info.funnel = header.design.funnel;
  info.seed = header.design.seed;
  info.key_rule = header.design.rule;
  info.keys_accuracy = header.accuracy;
  info.fpr_target = header.fpr;
  info.exceptions = header.exception_count;
  u64 keys = 0;
  for (const SegmentInfo& segment : segments) {
    keys += segment.keys;
    info.m += segment.m;
    info.k = std::max(info.k, segment.k);
    info.capacity += segment.capacity;
    info.bits_set += segment.bits_set;
    info.fill += segment.fill * static_cast<double>(segment.m);
    info.fpr_now += segment.fpr_now * (1 - info.fpr_now);
  }
  if (info.m != 0) info.fill /= static_cast<double>(info.m);
  info.keys = to_count(keys);
  info.segments = std::move(segments);
  return info;
}

}  // namespace

bool was_interrupted(const Store& store) {
  // In this order, since whoever notes a death clears its traces afterwards.
  return traits(store.kind()).counts_repeats &&
         (store.died_while_counting() || (store.word(Word::notes) & kNoteInterrupted) != 0);
}

Info describe(const Store& store) {
  std::vector<SegmentInfo> segments;
  while (segments.size() < store.entries().size())
    segments.push_back(describe_segment(store, segments.size()));
  if (!store.is_intact()) store.overwritten();
  Info info = summarize(store.header(), std::move(segments));
  info.file_bytes = store.file().size();
  info.state = store.state();
  info.interrupted = was_interrupted(store);
  info.sealed_unchecked = was_sealed_unchecked(store);
  if (info.kind == Kind::counting) info.stuck_counters = store.word(Word::full_cells);
  if (info.kind == Kind::ranges && info.m != 0) {
    WideCount members;
    members.add({0, store.header().last_rank});
    info.keys = members.count();
  }
  // A writer cannot count a new key that looks present, and its counts may lag behind its cells.
  const bool changed = (store.word(Word::notes) & kNoteChanged) != 0;
  if (info.keys_accuracy == Accuracy::exact &&
      (is_exact(info.kind) ? info.state != State::sealed : changed)) {
    info.keys_accuracy = Accuracy::estimate;
  }
  return info;
}

Info describe_plan(const Header& header, std::span<const SegmentEntry> entries) {
  const Design& design = header.design;
  std::vector<SegmentInfo> segments;
  u64 bytes = kHeaderBytes;
  for (const SegmentEntry& entry : entries) {
    SegmentInfo& info = segments.emplace_back(describe_entry(design, entry));
    bytes += entry.bytes(design.kind);
    if (is_exact(design.kind)) continue;
    info.keys = entry.capacity;
    info.fill = expected_fill(entry, entry.capacity);
    info.bits_set = std::llround(info.fill * static_cast<double>(entry.cells));
    info.fpr_now = traits(design.kind).rate(design, entry, static_cast<double>(entry.capacity));
  }
  Info info = summarize(header, std::move(segments));
  info.file_bytes = bytes;
  return info;
}

double Info::fpr_at(std::uint64_t total) const {
  if (is_exact(kind)) return 0;
  // Keys fill the segments in turn, each up to what it holds now; the last takes all the rest.
  double rate = 0;
  for (const SegmentInfo& segment : segments) {
    const u64 held = &segment == &segments.back() ? total : std::min(total, segment.keys);
    total -= held;
    rate += (1 - rate) * traits(kind).rate({kind, key_rule, hash, funnel, seed},
                                           {.cells = segment.m, .k = segment.k},
                                           static_cast<double>(held));
  }
  return rate;
}

Info inspect(const fs::path& file) {
  return describe(Store(file));
}

}  // namespace bitsieve
