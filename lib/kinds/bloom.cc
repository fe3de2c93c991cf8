#include "kinds/bloom.h"

#include <bitsieve/shape.h>

#include <atomic>
#include <cmath>

#include "kinds/block_model.h"
#include "simd/kernels.h"

namespace bitsieve {
namespace {

// Smaller steps would use up the directory, and slow every lookup, to save little space.
constexpr u64 kLeastGrowth = 1 << 17;

BlockShape shape_of(unsigned k) {
  return {kLinesPerPage, kWordsPerLine, 64, k / kWordsPerLine};
}

class BloomLayout final : public Layout {
 public:
  explicit BloomLayout(BloomGeometry geometry)
      : Layout(geometry.pages, kMaxU64), geometry_(geometry) {}

  void test(const u8* pages, std::span<const u64> spots, bool* hits) const override {
    kernels().bloom_test(pages, geometry_, spots, hits);
  }

  void add(Pages pages, std::span<const u64> spots) const override {
    kernels().bloom_add(pages, geometry_, spots);
  }

  // Every word gets its OR, needed or not: a branch on each bit costs more than the operation.
  Change add_shared(u8* pages, std::span<const u64> spots) const override {
    const auto each_line = [&](size_t i, auto visit) {
      BloomProbe probe(spots[i], geometry_);
      for (unsigned line = 0; line < geometry_.lines; ++line, probe.next()) {
        visit(reinterpret_cast<u64*>(pages + probe.line() * kLineBytes), probe);
      }
    };
    with_prefetch(
        spots.size(), kLinesAhead / 4,
        [&](size_t i) { each_line(i, [](u64* line, auto&) { prefetch(line); }); },
        [&](size_t i) {
          each_line(i, [](u64* line, const BloomProbe& probe) {
            for (unsigned w = 0; w < kWordsPerLine; ++w) {
              std::atomic_ref(line[w]).fetch_or(probe.mask(w), std::memory_order_relaxed);
            }
          });
        });
    return {};
  }

 private:
  BloomGeometry geometry_;
};

SegmentEntry size_bloom(const Design& /*design*/, const Sizing& sizing) {
  BlockShape shape = shape_of(0);
  shape.lines = choose_lines(shape, sizing.fpr.value_or(kDefaultFpr), kMaxBloomLines);
  return size_blocks(shape, sizing, kMaxPages);
}

}  // namespace

constexpr KindTraits kBloomKind = {
    .kind = Kind::bloom,
    .removes = false,
    .counts_repeats = false,
    .accepts =
        [](const Design&, const SegmentEntry& entry) {
          return entry.cells % kPageBits == 0 && entry.k % kWordsPerLine == 0 && entry.k != 0 &&
                 entry.k <= kMaxBloomLines * kWordsPerLine;
        },
    .layout = [](const Design&, const SegmentEntry& entry) -> std::unique_ptr<Layout> {
      return std::make_unique<BloomLayout>(bloom_geometry(entry));
    },
    .size = size_bloom,
    .rate =
        [](const Design&, const SegmentEntry& entry, double keys) {
          return block_rate(shape_of(entry.k), entry.pages(Kind::bloom), keys);
        },
    .page_rate =
        [](const SegmentEntry& entry, double fill) {
          if (fill >= 1) return 1.0;
          const double keys = std::log1p(-fill) / std::log1p(-1.0 * entry.k / kPageBits);
          return rate_in_page(shape_of(entry.k), std::llround(keys));
        },
};

std::optional<SegmentEntry> next_bloom_segment(double file_fpr,
                                               std::span<const SegmentEntry> segments,
                                               u64 keys_held, u64 keys_coming) {
  // A segment stops at 0.95 of its share, so a file that was sized whole has the rest to give.
  double unspent = file_fpr;
  for (const SegmentEntry& entry : segments) unspent -= 0.95 * entry.fpr;
  // Its limit lies a little below its capacity at a high rate.
  const u64 least = std::max(kLeastGrowth, keys_coming + keys_coming / 8);
  u64 keys = std::max(least, keys_held / 8);
  // A segment with a small share is itself the result of growth.
  if (!segments.empty() && segments.back().fpr < file_fpr / 7) {
    keys = std::max(keys, 2 * std::min(segments.back().capacity, keys_held));
  }
  const auto share = [&] { return unspent / 8 + static_cast<double>(keys) * 0x1p-64 / 0.9; };
  while (keys > least && share() > unspent / 2) keys = std::max(least, keys / 2);
  if (segments.size() == kMaxSegments || share() > unspent / 2) return std::nullopt;
  SegmentEntry entry = size_bloom({}, {.keys = keys, .keys_are_promise = true, .fpr = share()});
  const auto salted = std::ranges::find_if(segments, &SegmentEntry::salt);
  if (salted != segments.end()) entry.salt = make_salt(entry, salted->salt);
  return entry;
}

}  // namespace bitsieve
