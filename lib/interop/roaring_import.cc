#include <bit>

#include "cells/cell_math.h"
#include "format/foreign.h"
#include "interop/roaring.h"
#include "kinds/dense/dense.h"
#include "kinds/ranges/ranges_writer.h"

namespace bitsieve {
namespace {

// Its serialize() has a form of its own, which starts like an empty set or like none at all.
constexpr const char* kJavaHint =
    "; from Java's Roaring64NavigableMap, use serializePortable, whose values are unsigned";

struct Container {
  u64 number = 0;  // Its first value over 2^16.
  bool as_runs = false;
  u64 values = 0;
  // One or the other. Runs are counted from the container's start, and do not touch.
  std::vector<u64> bitset;
  std::vector<std::pair<u32, u32>> runs;

  u128 start() const { return kIntegerZero + u128{number} * kContainerValues; }

  void each_run(const TakeInterval& take) const {
    for (const auto& [first, last] : runs) take({start() + first, start() + last});
    for (size_t w = 0; w < bitset.size(); ++w) each_run_of_bits(bitset[w], start() + 64 * w, take);
  }

  u64 count_runs() const {
    u64 count = runs.size();
    u64 before = 0;
    for (const u64 word : bitset)
      count += std::popcount(word & ~(word << 1 | std::exchange(before, word >> 63)));
    return count;
  }

  Interval extremes() const {
    if (!runs.empty()) return {start() + runs.front().first, start() + runs.back().second};
    size_t low = 0;
    size_t high = bitset.size() - 1;
    while (bitset[low] == 0) ++low;
    while (bitset[high] == 0) --high;
    return {start() + 64 * low + std::countr_zero(bitset[low]),
            start() + 64 * high + std::bit_width(bitset[high]) - 1};
  }
};

using TakeContainer = std::function<void(const Container&)>;

void read_body(ForeignFile& source, Container& container) {
  container.bitset.clear();
  container.runs.clear();
  u64 found = 0;
  if (!container.as_runs && container.values > kLargestArray) {
    container.bitset.resize(kBitsetBytes / 8);
    source.read(container.bitset.data(), kBitsetBytes);
    found = kernels().count_bits(reinterpret_cast<const u8*>(container.bitset.data()), kBitsetBytes,
                                 kMaxU64);
  } else {
    const size_t step = container.as_runs ? 4 : 2;
    const std::string items =
        source.read(step * (container.as_runs ? source.number<u16>() : container.values));
    for (size_t at = 0; at < items.size(); at += step) {
      const u32 first = load<u16>(&items[at]);
      const u32 last = first + (container.as_runs ? load<u16>(&items[at + 2]) : 0);
      auto& runs = container.runs;
      if (last >= kContainerValues || (!runs.empty() && first <= runs.back().second)) {
        source.malformed("the values of a container are out of order");
      }
      if (runs.empty() || first != runs.back().second + 1) runs.emplace_back(first, last);
      runs.back().second = last;
      found += last - first + 1;
    }
  }
  if (found != container.values)
    source.malformed("a container has {} values, not {}", found, container.values);
}

void read_bucket(ForeignFile& source, u64 high_bits, const TakeContainer& take) {
  const u64 start = source.position();
  const u32 cookie = source.number<u32>();
  const bool has_runs = static_cast<u16>(cookie) == kRoaringRunsCookie;
  if (!has_runs && cookie != kRoaringCookie)
    source.malformed(
        "Roaring's cookie is missing; the 32-bit form is roaring, and the 64-bit form roaring64{}",
        kJavaHint);
  const u64 count = has_runs ? (cookie >> 16) + 1 : source.number<u32>();
  if (count > kContainerValues) source.malformed("it claims {} containers", count);
  const std::string run_flags = source.read(has_runs ? ceil_div(count, 8) : 0);
  const std::string heads = source.read(4 * count);
  const std::string offsets = source.read(!has_runs || count >= kFewestWithOffsets ? 4 * count : 0);
  Container container;
  for (u64 i = 0; i < count; ++i) {
    const u64 number = high_bits << 16 | load<u16>(&heads[4 * i]);
    if (i != 0 && number <= container.number) source.malformed("its containers are out of order");
    if (!offsets.empty() &&
        load<u32>(&offsets[4 * i]) != static_cast<u32>(source.position() - start)) {
      source.malformed("a container is not at its offset");
    }
    container.number = number;
    container.values = load<u16>(&heads[4 * i + 2]) + u64{1};
    container.as_runs = has_runs && (run_flags[i / 8] >> i % 8 & 1) != 0;
    read_body(source, container);
    take(container);
  }
}

void read_containers(ForeignFile& source, bool wide, const TakeContainer& take) {
  source.seek(0);
  if (!wide) return read_bucket(source, 0, take);
  const auto buckets = source.size() < 8 ? kMaxU64 : source.number<u64>();
  if (buckets > source.left() / 12)
    source.malformed("it is too short for its buckets{}", kJavaHint);
  for (u64 i = 0, least = 0; i < buckets; ++i) {
    const u64 high_bits = source.number<u32>();
    if (high_bits < std::exchange(least, high_bits + 1))
      source.malformed("its buckets are out of order");
    read_bucket(source, high_bits, take);
  }
  if (source.left() != 0)
    source.malformed("it has {} bytes after its end{}", source.left(), kJavaHint);
}

void import_as_bitmap(ForeignFile& source, bool wide, const Interval& span, Output& output) {
  const SegmentEntry entry = covering(1, span);
  const u128 origin = values_of(entry).first;
  SegmentWriter writer = output.begin_segment(entry, 0);
  Window window;
  read_containers(source, wide, [&](const Container& container) {
    const Interval values = container.extremes();
    if (!contains(span, values)) source.malformed("it changed while it was read");
    const auto first = static_cast<u64>(values.first - origin) / kPageBits;
    window.open(first, static_cast<u64>(values.last - origin) / kPageBits - first + 1);
    window.mark_all();
    const auto start = static_cast<u64>(container.start() - origin);  // It may wrap below zero.
    for (const auto& [from, to] : container.runs)
      add_run(1, window.pages(), start + from, to - from + 1);
    if (!container.bitset.empty()) {
      std::memcpy(window.page(first), &container.bitset[(first * kPageBits - start) / 64],
                  (window.end() - first) * kPageBytes);
    }
    writer.append_whole(window);
  });
  writer.finish();
  output.end_segment(writer, writer.census().occupied);
}

template <bool kWide>
void read_any(ForeignFile& source, std::optional<Funnel> funnel, Output& output) {
  require(!funnel, "a Roaring bitmap holds integers, and takes no <funnel>");
  std::optional<Interval> span;
  std::string& unusual = output.contents.attachment;
  read_containers(source, kWide, [&](const Container& container) {
    span = hull(span, container.extremes());
    if (container.as_runs == runs_are_smaller(container.values, container.count_runs())) return;
    if (unusual.size() < kMaxAttachmentBytes)
      unusual.append(reinterpret_cast<const char*>(&container.number), 8);
  });
  const bool narrow = !span || span->last - span->first <= kMaxFoundSpan;
  output.contents.header = {narrow ? Kind::bitmap : Kind::ranges, {KeyRule::integer, Hash::none}};
  if (!span) return;
  if (narrow) return import_as_bitmap(source, kWide, *span, output);
  RangesWriter writer(output);
  read_containers(source, kWide, [&](const Container& container) {
    container.each_run([&](const Interval& values) { writer.append(values); });
  });
  writer.finish();
}

template <bool kWide>
constexpr Foreign kAnyRoaring = {
    kWide ? "roaring64" : "roaring", read_any<kWide>,
    [](const Store& store, const Sink& out) { write_roaring(store, kWide, out); },
    [](ForeignFile& file) {
      read_containers(file, kWide, [](const Container&) {});
      return file.left() == 0;
    }};

}  // namespace

constexpr Foreign kRoaring = kAnyRoaring<false>;
constexpr Foreign kRoaring64 = kAnyRoaring<true>;

}  // namespace bitsieve
