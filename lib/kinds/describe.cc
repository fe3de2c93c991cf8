#include "kinds/describe.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/count.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

constexpr u64 kStripLength = 64;
constexpr u64 kTableStep = 16 * kWindowPages;  // Their pages take address space, though unread.

double expected_fill(const SegmentEntry& entry, u64 keys) {
  return -std::expm1(-ratio(keys, entry.cells) * entry.k);
}

SegmentInfo describe_entry(const KindOps& kind, const KeyScheme& scheme,
                           const SegmentEntry& entry) {
  SegmentInfo info;
  info.pages = entry.pages();
  info.m = entry.cells;
  info.k = entry.k;
  info.salt = entry.salt;
  info.capacity = scheme.is_hashed() ? entry.capacity : entry.cells;
  info.fpr_target = entry.fpr;
  if (const auto values = kind.values(entry)) {
    info.range = interval_text(scheme.rule, *values);
    info.span = static_cast<double>(entry.cells);
  }
  return info;
}

// The numbers that a content id is the hash of.
class ContentId {
 public:
  explicit ContentId(const Store& store)
      : numbers_{static_cast<u64>(store.kind().id),
                 static_cast<u64>(store.scheme().rule),
                 static_cast<u64>(store.scheme().hash),
                 static_cast<u64>(store.scheme().funnel),
                 store.scheme().seed,
                 store.header().exceptions.checksum} {
    for (const Label& label : store.annotations().labels)
      numbers_.push_back(checksum(label.name.data(), label.name.size()));
  }

  void begin(const SegmentEntry& entry) {
    numbers_.insert(numbers_.end(), {entry.cells, entry.first_page, entry.k, entry.salt, 0});
  }
  void add(PageEntry entry) { numbers_.back() += mix(entry.stored()); }
  std::string text() const {
    return phrase("{:016x}", checksum(numbers_.data(), 8 * numbers_.size()));
  }

 private:
  std::vector<u64> numbers_;
};

// Passes on the sum of each page's cells.
template <class Take>
void each_sum(const Store& store, unsigned segment, u64 first, u64 end, ContentId& id, Take take) {
  std::vector<u64> open;
  for (; first < end; first += kTableStep) {
    const u64 count = std::min(kTableStep, end - first);
    store.with_pages(segment, first, count, false, [&](const SegmentPages& pages) {
      for (u64 number = first; number < first + count; ++number) {
        const PageEntry entry = pages.page_entry(number);
        id.add(entry);
        entry.is_open() ? open.push_back(number) : take(entry.sum());
      }
    });
    for (const u64 number : std::exchange(open, {})) {
      store.with_pages(segment, number, 1, true, [&](const SegmentPages& pages) {
        pages.examine(number);
        take(take_census(store.kind().cell_bits, pages.page(number)).sum);
      });
    }
  }
}

SegmentInfo describe_segment(const Store& store, unsigned index, ContentId& id) {
  const KindOps& kind = ops_of(store);
  const SegmentEntry& entry = store.entries()[index];
  SegmentInfo info = describe_entry(kind, store.scheme(), entry);
  info.keys = store.word(key_count_word(index));
  const u64 stretches = std::min(kStripLength, info.pages);
  id.begin(entry);
  SumHistogram sums;
  for (u64 stretch = 0, number = 0; stretch < stretches; ++stretch) {
    const u64 start = std::exchange(number, info.pages * (stretch + 1) / stretches);
    u64 total = 0;
    each_sum(store, index, start, number, id, [&](u64 sum) {
      total += sum;
      sums.add(sum);
    });
    const u64 per_page = entry.cells_per_page();
    info.strip.push_back(ratio(total, std::min(number * per_page, entry.cells) - start * per_page));
    info.bits_set += total;
  }
  const double summed = ratio(info.bits_set, entry.cells);
  info.fill = summed;
  kind.describe(store, entry, sums, info);
  if (!kind.facts.in_place) return info;
  // The sums of wider cells show where the keys are, but not how many cells they occupy.
  for (double& fill : info.strip)
    fill = summed == 0 ? 0 : std::min(1.0, fill * (info.fill / summed));
  return info;
}

// To choose so many members, or the ends of so many runs, from the range.
u64 least_bytes(const Info& info) {
  double span = 0;
  for (const SegmentInfo& segment : info.segments) span += segment.span;
  const auto bits = [span](double chosen) {
    const double share = chosen / span;
    return share <= 0 || share >= 1
               ? 0
               : -(chosen * std::log(share) + (span - chosen) * std::log1p(-share)) /
                     std::numbers::ln2;
  };
  return std::llround(std::min(bits(info.keys.approximate()),
                               bits(std::min(2 * static_cast<double>(info.m), span / 2))) /
                      8);
}

// From the rate of one probe.
double of_lookup(KeyRule rule, double rate) {
  return std::min(1.0, rate * probes_per_lookup(rule));
}

Info summarize(const Header& header, std::vector<SegmentInfo> segments) {
  Info info;
  info.format_version = kFormatVersion;
  info.kind = header.kind;
  info.hash = header.scheme.hash;
  info.funnel = header.scheme.funnel;
  info.seed = header.scheme.seed;
  info.key_rule = header.scheme.rule;
  info.keys_accuracy = header.accuracy;
  info.fpr_target = of_lookup(info.key_rule, header.fpr);
  info.exceptions = header.exception_count;
  u64 keys = 0;
  for (SegmentInfo& segment : segments) {
    segment.fpr_target = of_lookup(info.key_rule, segment.fpr_target);
    segment.fpr_now = of_lookup(info.key_rule, segment.fpr_now);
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
  if (header.scheme.is_hashed() && header.fpr > 0)
    info.limit_bytes = std::llround(static_cast<double>(keys) * -std::log2(header.fpr) / 8);
  info.segments = std::move(segments);
  return info;
}

}  // namespace

Info describe(const Store& store) {
  const u64 epoch = store.word(Word::epoch);
  ContentId id(store);
  std::vector<SegmentInfo> segments;
  while (segments.size() < store.entries().size())
    segments.push_back(describe_segment(store, segments.size(), id));
  for (const Segment* side : store.sides()) {
    id.begin(side->entry());
    side->each_entry([&](u64 number, PageEntry) { id.add(side->page_entry(number)); });
  }
  if (!store.is_intact()) store.overwritten();
  Info info = summarize(store.header(), std::move(segments));
  info.file_bytes = store.file().size();
  info.state = store.state();
  if (epoch % 2 == 0 && (!store.kind().facts.in_place || store.word(Word::epoch) == epoch))
    info.content_id = id.text();
  info.labels = store.annotations().labels;
  info.meta = store.annotations().meta;
  info.interrupted = store.was_interrupted();
  info.sealed_unchecked = store.was_sealed_unchecked();
  if (info.m != 0 && counts_occupied(store.scheme(), store.entries().front()))
    info.stuck_counters = store.word(Word::full_cells);
  // An exact file that never changes has its count in the header, where it can pass 2^64.
  if (store.kind().is_rebuilt() && !info.segments.empty())
    info.keys = WideCount::of_rank(store.header().last_rank).count();
  if (store.kind().facts.exact && !store.kind().facts.counts_repeats && info.m != 0)
    info.limit_bytes = least_bytes(info);
  // A writer cannot count a new key that looks present, and its counts may lag behind its cells.
  const bool changed = (store.word(Word::notes) & kNoteChanged) != 0;
  if (info.keys_accuracy == Accuracy::exact &&
      (store.kind().facts.exact ? info.state != State::sealed : changed)) {
    info.keys_accuracy = Accuracy::estimate;
  }
  return info;
}

Info describe_plan(const Header& header, std::span<const SegmentEntry> entries) {
  const KindOps& kind = *find_kind(header.kind);
  std::vector<SegmentInfo> segments;
  u64 bytes = kHeaderBytes;
  for (const SegmentEntry& entry : entries) {
    SegmentInfo& info = segments.emplace_back(describe_entry(kind, header.scheme, entry));
    bytes += entry.bytes();
    if (kind.facts.exact) continue;
    info.keys = entry.capacity;
    if (kind.facts.in_place) info.fill = expected_fill(entry, entry.capacity);
    info.bits_set = std::llround(info.fill * static_cast<double>(entry.cells));
    info.fpr_now = kind.rate(header.scheme, entry, static_cast<double>(entry.capacity));
  }
  Info info = summarize(header, std::move(segments));
  info.file_bytes = bytes;
  return info;
}

double Info::fpr_at(std::uint64_t total) const {
  const KindOps& ops = *find_kind(kind);
  // Keys fill the segments in turn, each up to what it holds now; the last takes all the rest.
  double rate = 0;
  for (const SegmentInfo& segment : segments) {
    const u64 held = &segment == &segments.back() ? total : std::min(total, segment.keys);
    total -= held;
    rate += (1 - rate) * ops.rate({key_rule, hash, funnel, seed},
                                  {.cells = segment.m, .k = segment.k, .cell_bits = ops.cell_bits},
                                  static_cast<double>(held));
  }
  return of_lookup(key_rule, rate);
}

Info inspect(const fs::path& file) {
  return describe(Store(file, find_kind));
}

Verification verify(const fs::path& file, const Resources& resources) {
  const Store store(file, find_kind, resources);
  return verify_store(store, store.budget());
}

Info commit(Output& output) {
  Info info;
  output.commit([&](File file) { info = describe(Store(std::move(file), find_kind)); });
  return info;
}

}  // namespace bitsieve
