#include "kinds/counting/counting.h"

#include <atomic>

#include "hash/mix.h"
#include "kinds/hashed/hashed_kind.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

constexpr unsigned kCountersPerLine = 4;  // One in each quarter, of 32 counters.
constexpr unsigned kMaxLines = 16;
constexpr unsigned kTop = 15;

class CountingLayout final : public Layout {
 public:
  explicit CountingLayout(Geometry geometry)
      : Layout(geometry.pages, kMaxU64), geometry_(geometry) {}

  void test(const u8* pages, std::span<const u64> spots, bool* hits) const override {
    const Pages all{const_cast<u8*>(pages)};
    each_key(all, spots, [&](size_t i) { hits[i] = has(all, spots[i]); });
  }

  void add(Pages pages, std::span<const u64> spots) const override {
    each_key(pages, spots, [&](size_t i) {
      each_counter(spots[i], [pages](u64 byte, unsigned shift) {
        *pages.at(byte) += ((*pages.at(byte) >> shift & kTop) != kTop ? 1 : 0) << shift;
      });
    });
  }

  Change add_shared(u8* pages, std::span<const u64> spots) const override {
    Change change;
    each_key({pages}, spots, [&](size_t i) {
      each_counter(spots[i], [&](u64 byte, unsigned shift) {
        const unsigned before = step(pages[byte], shift, 1);
        change.occupied += before == 0 ? 1 : 0;
        change.filled += before == kTop - 1 ? 1 : 0;
      });
    });
    return change;
  }

  // Removers take turns, and adders only raise counters, so none that is seen here can reach zero
  // before its step.
  std::optional<u64> remove(Pages pages, u64 spot) const override {
    if (!has(pages, spot)) return std::nullopt;
    u64 emptied = 0;
    each_counter(spot, [&](u64 byte, unsigned shift) {
      emptied += step(*pages.at(byte), shift, -1) == 1 ? 1 : 0;
    });
    return emptied;
  }

 private:
  // Returns the counter as it was. A full one has lost count, so it stays full.
  static unsigned step(u8& byte, unsigned shift, int by) {
    const std::atomic_ref shared(byte);
    u8 seen = shared.load(std::memory_order_relaxed);
    while ((seen >> shift & kTop) != kTop &&
           !shared.compare_exchange_weak(seen, static_cast<u8>(seen + by * (1 << shift)),
                                         std::memory_order_relaxed)) {
    }
    return seen >> shift & kTop;
  }

  template <class Visit>
  void each_counter(u64 spot, Visit visit) const {
    BloomProbe probe(spot, geometry_);
    for (unsigned line = 0; line < geometry_.width; ++line, probe.next()) {
      for (u64 quarter = 0; quarter < kCountersPerLine; ++quarter) {
        const unsigned counter = probe.picks() >> (16 * quarter) & 31;
        visit(probe.line() * kLineBytes + quarter * 16 + counter / 2, counter % 2 * 4);
      }
    }
  }

  template <class Visit>
  void each_key(Pages pages, std::span<const u64> spots, Visit visit) const {
    const auto fetch = [&](size_t i) {
      BloomProbe probe(spots[i], geometry_);
      for (unsigned line = 0; line < geometry_.width; ++line, probe.next()) {
        prefetch(pages.at(probe.line() * kLineBytes));
      }
    };
    with_prefetch(spots.size(), kLinesAhead / 2, fetch, visit);
  }

  bool has(Pages pages, u64 spot) const {
    unsigned zeros = 0;
    each_counter(spot, [&](u64 byte, unsigned shift) {
      zeros |= (__atomic_load_n(pages.at(byte), __ATOMIC_RELAXED) >> shift & kTop) - 1;
    });
    return zeros <= kTop;
  }

  Geometry geometry_;
};

class CountingKind final : public BlockKind {
 public:
  constexpr CountingKind()
      : BlockKind(
            {Kind::counting,
             "counting",
             4,
             {.cells = "counters", .in_place = true, .removes = true, .counts_repeats = true}},
            {kLinesPerPage, kCountersPerLine, 32, kMaxLines}) {}

  std::unique_ptr<Layout> layout(const KeyScheme&, const SegmentEntry& entry) const override {
    return std::make_unique<CountingLayout>(geometry_of(entry));
  }

  std::unique_ptr<Editor> edit(WritableStore& file) const override { return edit_counters(file); }
};

}  // namespace

const KindOps& counting_kind() {
  static constexpr CountingKind kCounting;
  return kCounting;
}

}  // namespace bitsieve
