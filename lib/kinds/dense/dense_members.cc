// The members of a bitmap or tally, as pages of bits and as intervals.
#include "cells/cell_math.h"
#include "kinds/dense/dense.h"

namespace bitsieve {
namespace {

// Passes on the pages of a bitmap or tally that are not empty, numbered from value 0 instead of
// from their segment's start. `keep` is as for Segment::scan().
void scan_absolute(const Store& store, u64 first, u64 count, bool keep,
                   const Segment::TakePage& take) {
  const u64 end = first + count;
  // Segments cover the range without a gap, but are listed in the order that it grew.
  while (first < end) {
    const Segment* lowest = nullptr;
    for (const Segment* segment : store.segments()) {
      const u64 start = segment->entry().first_page;
      if (start >= end || start + segment->pages() <= first) continue;
      if (lowest == nullptr || start < lowest->entry().first_page) lowest = segment;
    }
    if (lowest == nullptr) break;
    const u64 start = lowest->entry().first_page;
    const u64 from = std::max(first, start);
    first = std::min(end, start + lowest->pages());
    lowest->scan(
        from - start, first - from, [&](u64 number, const u8* page) { take(start + number, page); },
        keep);
  }
}

class DenseSource final : public IntervalSource {
 public:
  DenseSource(const Store& store, unsigned counts, bool many)
      : store_(store), members_(store, counts), pages_at_once_(many ? 1 : 16) {
    std::tie(page_, end_) = members_.pages();
  }

  const BitPages* bit_pages() const override { return &members_; }

 private:
  static constexpr size_t kWordsAtOnce = 8;

  std::span<const Interval> refill() override {
    found_.clear();
    while (found_.empty()) {
      if (word_ == kPageWords && !next_page()) break;
      for (const size_t stop = word_ + kWordsAtOnce; word_ < stop; ++word_) take_word();
    }
    return found_;
  }

  void seek(u128 value) override {
    if (value / kPageBits < page_) return;
    page_ = static_cast<u64>(std::min<u128>(value / kPageBits, end_));
    word_ = kPageWords;
  }

  bool next_page() {
    for (; page_ < end_; ++page_) {
      bool any = false;
      members_.scan(page_, 1, true, [&](u64, const u8* bits) {
        std::memcpy(words_.data(), bits, kPageBytes);
        any = true;
      });
      if (any ? ++pages_read_ % pages_at_once_ == 0 : page_ % kWindowPages == 0) {
        for (const Segment* segment : store_.segments()) segment->release_all();
      }
      if (!any) continue;
      base_ = u128{page_++} * kPageBits;
      word_ = 0;
      return true;
    }
    return false;
  }

  void take_word() {
    each_run_of_bits(words_[word_], base_ + 64 * word_, [this](const Interval& run) {
      if (found_.empty() || found_.back().last + 1 != run.first) found_.push_back(run);
      found_.back().last = run.last;
    });
  }

  const Store& store_;
  MemberPages members_;
  u64 pages_at_once_;
  std::vector<Interval> found_;
  u64 page_ = 0;
  u64 end_ = 0;
  u64 pages_read_ = 0;
  std::array<u64, kPageWords> words_{};
  size_t word_ = kPageWords;
  u128 base_ = 0;
};

}  // namespace

std::pair<u64, u64> MemberPages::pages() const {
  const std::optional<Interval> span = span_of(store_);
  if (!span) return {};
  return {static_cast<u64>(span->first / kPageBits), static_cast<u64>(span->last / kPageBits) + 1};
}

void MemberPages::scan(u64 first, u64 count, bool keep, const Segment::TakePage& take) const {
  if (store_.kind().cell_bits == 1) return scan_absolute(store_, first, count, keep, take);
  // Two pages of a tally make one of bits.
  alignas(kLineBytes) std::array<u8, kPageBytes> bits;
  std::optional<u64> pending;
  scan_absolute(store_, 2 * first, 2 * count, keep, [&](u64 number, const u8* page) {
    if (pending != number / 2) {
      if (pending) take(*pending, bits.data());
      bits.fill(0);
      pending = number / 2;
    }
    cells_to_bits(2, page, counts_, bits.data() + number % 2 * kPageBytes / 2);
  });
  if (pending) take(*pending, bits.data());
}

u64 MemberPages::most_members(u64 page) const {
  const u64 bits = store_.kind().cell_bits;
  u64 most = 0;
  for (const Segment* segment : store_.segments()) {
    for (u64 i = 0; i < bits; ++i) {
      const u64 number = page * bits + i - segment->entry().first_page;
      if (number >= segment->pages()) continue;
      const PageEntry entry = segment->page_entry(number);
      most += entry.is_open() ? kPageBits : entry.sum();
    }
  }
  return most;
}

PageFeed feed_from_page(const Store& store, unsigned cell_bits, u64 base) {
  return [&store, cell_bits, base](u64 first, u64 count, const Segment::TakePage& take) {
    const auto renumber = [&](u64 number, const u8* page) { take(number - base, page); };
    if (store.kind().cell_bits == cell_bits)
      return scan_absolute(store, base + first, count, false, renumber);
    MemberPages(store).scan(base + first, count, false, renumber);
  };
}

std::unique_ptr<IntervalSource> DenseKind::members(const Store& store, unsigned counts,
                                                   bool many) const {
  return std::make_unique<DenseSource>(store, counts, many);
}

}  // namespace bitsieve
