#include "kinds/bloom/bloom.h"

#include <atomic>
#include <cmath>

#include "cells/fill.h"
#include "cells/filter_editor.h"
#include "hash/mix.h"
#include "kinds/hashed/hashed_kind.h"
#include "kinds/slice_file.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

class BloomLayout final : public Layout {
 public:
  explicit BloomLayout(Geometry geometry) : Layout(geometry.pages, kMaxU64), geometry_(geometry) {}

  void expect(const u8* pages, u64 hash) const {
    each_line(pages, hash, [](const u8* line, const BloomProbe&) { prefetch(line); });
  }
  bool has(const u8* pages, u64 hash) const { return test_one_(pages, geometry_, hash); }

  void test(const u8* pages, std::span<const u64> spots, bool* hits) const override {
    kernels().bloom_test(pages, geometry_, spots, hits);
  }

  void add(Pages pages, std::span<const u64> spots) const override {
    kernels().bloom_add(pages, geometry_, spots);
  }

  // Every word gets its OR, needed or not: a branch on each bit costs more than the operation.
  Change add_shared(u8* pages, std::span<const u64> spots) const override {
    with_prefetch(
        spots.size(), kLinesAhead / 4, [&](size_t i) { expect(pages, spots[i]); },
        [&](size_t i) {
          each_line(pages, spots[i], [](u8* line, const BloomProbe& probe) {
            for (unsigned w = 0; w < kWordsPerLine; ++w)
              std::atomic_ref(reinterpret_cast<u64*>(line)[w])
                  .fetch_or(probe.mask(w), std::memory_order_relaxed);
          });
        });
    return {};
  }

 private:
  template <class Byte, class Visit>
  void each_line(Byte* pages, u64 hash, Visit visit) const {
    BloomProbe probe(hash, geometry_);
    for (unsigned line = 0; line < geometry_.width; ++line, probe.next())
      visit(pages + probe.line() * kLineBytes, probe);
  }

  Geometry geometry_;
  TestOne test_one_ = kernels().bloom_tester(geometry_);
};

class BloomEditor final : public FilterEditor {
 public:
  using FilterEditor::FilterEditor;

  // An atomic operation for each bit would take longer than the wait for their lines.
  void add_hash(u64 hash) override {
    const std::span<const Segment* const> segments = store().segments();
    const Segment& last = *segments.back();
    const auto& layout = static_cast<const BloomLayout&>(last.finder());
    layout.expect(last.data(), hash);
    for (const Segment* earlier : segments.first(segments.size() - 1)) {
      bool held = false;
      earlier->test({1, {&hash}}, &held);
      if (held) return;
    }
    const Word count = key_count_word(last.index());
    const u64 keys = last.keys();
    const auto add_plainly = [&]() noexcept {
      if (!PageEntry(last.stored_entry(layout.page_of(hash))).is_open() || !last.is_intact())
        return false;
      if (layout.has(last.data(), hash)) return true;
      u64 before = encode_word(count, keys);
      if (keys >= last.entry().limit ||
          !store().stored(count).compare_exchange_strong(before, encode_word(count, keys + 1)))
        return false;
      layout.add({last.data()}, {&hash, 1});
      return true;
    };
    if (!file().change_alone(add_plainly)) FilterEditor::add_hash(hash);
  }

 private:
  bool grows() const override { return true; }

  void grow(size_t seen, u64 keys_coming) override {
    file().grow(seen, [&] {
      std::vector<SegmentEntry> entries;
      u64 held = 0;
      for (const Segment* segment : store().segments()) {
        entries.push_back(segment->entry());
        // The count is only a number in the header. The cells are there, and bound it.
        held += std::min(segment->keys(), segment->entry().cells);
      }
      const auto entry = next_bloom_segment(store().header().fpr, entries, held, keys_coming);
      if (!entry) {
        fail(ErrorCode::full, store().name(),
             "cannot grow any more and keep its rate of {}; `bitsieve build` makes one filter from "
             "all the keys",
             store().header().fpr);
      }
      return *entry;
    });
  }
};

class BloomKind final : public BlockKind {
 public:
  constexpr BloomKind()
      : BlockKind({Kind::bloom, "bloom", 1, {.cells = "bits", .in_place = true}},
                  {kLinesPerPage, kWordsPerLine, 64, kMaxBloomLines}) {}

  bool has_many_segments() const override { return true; }

  std::unique_ptr<Layout> layout(const KeyScheme&, const SegmentEntry& entry) const override {
    return std::make_unique<BloomLayout>(geometry_of(entry));
  }

  Shortcuts shortcuts(const SegmentEntry& entry) const override {
    const Geometry geometry = geometry_of(entry);
    return {geometry, kernels().bloom_tester(geometry), kernels().bloom_test_integers, true};
  }

  // The sum of each page tells how many keys it holds.
  double present_rate(const KeyScheme&, const SegmentEntry& entry, const SumHistogram& sums,
                      u64 occupied) const override {
    double page_rates = 0;
    for (u64 sum = 1; sum < sums.pages().size(); ++sum) {
      const u32 pages = sums.pages()[sum];
      if (pages == 0) continue;
      const double keys =
          std::log1p(-ratio(sum, kPageBits)) / std::log1p(-ratio(entry.k, kPageBits));
      page_rates +=
          pages * (sum >= kPageBits ? 1 : rate_in_page(shape_of(entry), std::llround(keys)));
    }
    return page_rates / static_cast<double>(entry.pages()) +
           estimate_keys(entry, occupied) * 0x1p-64;
  }

  // Without a capacity, it starts small and grows.
  void lay_out_empty(const BuildSpec& spec, bool for_plan, Contents& contents) const override {
    if (spec.fixed || for_plan) return HashedKind::lay_out_empty(spec, for_plan, contents);
    contents.header.fpr = spec.shape.fpr.value_or(kDefaultFpr);
    const std::optional<SegmentEntry> first = next_bloom_segment(contents.header.fpr, {}, 0);
    require(first.has_value(), "a rate so low leaves no room to grow; give <capacity>");
    contents.place(*first);
  }

  void write_slice(const SliceSpec& slice, const Partitioner& hashes,
                   Output& output) const override {
    Header unused;
    const SegmentEntry filter = segment_for(slice.spec, slice.keys, slice.least_hash, unused);
    SliceWriter writer(filter, slice.hashes, hashes.bytes() / 8, output);
    const BloomLayout cells(geometry_of(filter));
    Filling filling = filling_for(cells);
    filling.page_shift = writer.first_page();
    fill_pages(writer.pages(), hashes, filling);
    writer.finish();
  }

  void join_slices(const BuildSpec& spec, u64 keys, std::span<const fs::path> paths,
                   Output& output) const override {
    SegmentEntry entry = segment_for(spec, keys, {}, output.contents.header);
    const SliceFiles slices(paths, entry);
    SegmentWriter writer = output.begin_segment(entry, keys);
    combine_pages(writer, MergeOp::unite, slices.feeds());
    output.end_segment(writer, keys);
  }

  std::unique_ptr<Editor> edit(WritableStore& file) const override {
    return std::make_unique<BloomEditor>(file);
  }
};

constexpr BloomKind kBloom;

}  // namespace

const KindOps& bloom_kind() {
  return kBloom;
}

std::optional<SegmentEntry> next_bloom_segment(double file_fpr,
                                               std::span<const SegmentEntry> segments,
                                               u64 keys_held, u64 keys_coming) {
  // Smaller steps would use up the directory, and slow every lookup, to save little space.
  constexpr u64 kLeastGrowth = 1 << 17;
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
  SegmentEntry entry = kBloom.size({}, {.keys = keys, .keys_are_promise = true, .fpr = share()});
  const auto salted = std::ranges::find_if(segments, &SegmentEntry::salt);
  if (salted != segments.end()) entry.salt = make_salt(entry, salted->salt);
  return entry;
}

}  // namespace bitsieve
