#include "kinds/ranges/page_reader.h"

#include "kinds/ranges/flat.h"
#include "sets/interval_source.h"

namespace bitsieve {

u64 member_pages(const SegmentEntry& entry) {
  return is_flat(entry) ? entry.pages() : entry.limit;
}

u128 first_member(const SegmentPages& pages, u64 number) {
  return load<u128>(pages.page(number) + (is_flat(pages.entry()) ? 0 : kDirectoryAt));
}

PageReader::PageReader(const SegmentPages& pages, u64 number, const u8* bytes)
    : pages_(pages),
      number_(number),
      bytes_(bytes),
      parts_(is_flat(pages.entry())
                 ? std::min(kIntervalsPerPage, pages.entry().cells - number * kIntervalsPerPage)
                 : blocks_in(bytes)) {
  require(parts_ != 0);
}

void PageReader::begin_block() {
  block_ = block_at(bytes_, part_++);
  taken_ = bit_ = sampled_ = 0;
  const bool is_bits = block_.form == BlockForm::bits;
  require(block_.is_possible() && is_bits == (block_.numbers == 0) &&
          (bytes_[block_.highs_at()] & 1) != 0 &&
          (is_bits ? block_.low_bits == 0
                   : low_at(bytes_ + block_.lows_at(), 0, block_.low_bits) == 0) &&
          (block_.buckets - 1U) <= kMaxU128 >> block_.low_bits);
}

inline u128 PageReader::next_number() {
  const u8* const highs = bytes_ + block_.highs_at();
  const u32 end = block_.numbers + block_.buckets;
  u32 zeros = 0;
  do {
    require(bit_ < end);
    zeros = std::countr_zero(bits_from(highs, bit_) | u64{1} << kNarrowBits);
    bit_ += zeros;
  } while (zeros == kNarrowBits);
  const u32 bucket = bit_++ - taken_;
  require(bucket < block_.buckets);
  for (; sampled_ * kSampledBuckets <= bucket; ++sampled_)
    require(load<u16>(bytes_ + block_.start + size_t{2} * sampled_) == taken_);
  const u128 number = u128{bucket} << block_.low_bits |
                      low_at(bytes_ + block_.lows_at(), taken_++, block_.low_bits);
  // The last is in the last bucket, which a zero ends.
  if (taken_ == block_.numbers) require(bit_ + 1 == end && (bits_from(highs, bit_) & 1) == 0);
  return block_.first + number;
}

size_t PageReader::read_block(std::span<Interval> room) {
  size_t count = 0;
  if (block_.form == BlockForm::bits) {
    for (; taken_ < block_.buckets && count + kNarrowBits / 2 <= room.size();
         taken_ += kNarrowBits) {
      const u64 bits = bits_from(bytes_ + block_.start, taken_) &
                       low_mask(std::min(kNarrowBits, block_.buckets - taken_));
      each_run_of_bits(bits, block_.first + taken_,
                       [&](const Interval& run) { room[count++] = run; });
    }
    return count;
  }
  while (taken_ < block_.numbers && count < room.size()) {
    const u128 first = next_number();
    // Only a run to the highest value has no gap after it.
    room[count++] = {first, block_.form == BlockForm::values ? first
                            : taken_ == block_.numbers       ? kMaxU128
                                                             : next_number() - 1};
  }
  return count;
}

size_t PageReader::read(std::span<Interval> room) {
  size_t count = 0;
  if (is_flat(pages_.entry())) {
    for (; part_ < parts_ && count < room.size(); ++part_)
      room[count++] = interval_at(bytes_, part_);
  } else {
    while ((count = read_block(room)) == 0 && part_ < parts_) begin_block();
  }
  for (const Interval& interval : room.first(count)) {
    require(interval.first <= interval.last && last_ < interval.first);
    last_ = interval.last;
  }
  return count;
}

}  // namespace bitsieve
