#include "kinds/ranges/page_packer.h"

#include <boost/container/static_vector.hpp>
#include <span>

namespace bitsieve {
namespace {

constexpr size_t kLookahead = 64;
constexpr u64 kTooMany = 0xffff;  // For a block's counts, and far beyond a page.
constexpr u64 kNeverFits = u64{1} << 32;

int width_of(u128 n) {
  return static_cast<int>(high_half(n) != 0 ? 64 + std::bit_width(high_half(n))
                                            : std::bit_width(static_cast<u64>(n)));
}

u64 members_of(const Interval& interval) {
  return static_cast<u64>(std::min<u128>(interval.last - interval.first, kTooMany)) + 1;
}

// The bytes are zero there.
void put_bits(u8* bytes, u32 bit, u128 value, u32 width) {
  for (u32 put = 0; put < width; put += kNarrowBits) {
    u8* const at = bytes + (bit + put) / 8;
    store(at, load<u64>(at) | static_cast<u64>(value >> put & low_mask(kNarrowBits))
                                  << (bit + put) % 8);
  }
}

void set_bit(u8* bytes, u32 bit) {
  bytes[bit / 8] |= 1 << bit % 8;
}

void encode(const Block& block, std::span<const Interval> intervals, const u64* sets, u8* data) {
  u8* const highs = data + block.highs_at();
  u8* const lows = data + block.lows_at();
  const u32 width = block.low_bits;
  u32 rank = 0;
  u32 sampled = 0;
  const auto put = [&](u128 value) {
    const u128 number = value - block.first;
    if (block.form == BlockForm::bits) return set_bit(highs, number);
    const auto bucket = static_cast<u32>(number >> width);
    for (; sampled * kSampledBuckets <= bucket; ++sampled)
      store<u16>(data + block.start + size_t{2} * sampled, rank);
    set_bit(highs, bucket + rank);
    put_bits(lows, rank++ * width, number & low_mask(width), width);
  };
  u32 labelled = 0;
  const auto label = [&](u64 set) {
    put_bits(data + block.sets_at(), labelled++ * block.set_bits, set, block.set_bits);
  };
  for (const Interval& interval : intervals) {
    const u64 set = *sets++;
    put(interval.first);
    label(set);
    for (u128 value = interval.first; block.form != BlockForm::edges && value != interval.last;
         label(set))
      put(++value);
    if (block.form == BlockForm::edges && interval.last != kMaxU128) put(interval.last + 1);
  }
}

}  // namespace

PagePacker::Plan PagePacker::plan(size_t from, size_t to) const {
  const u128 first = pending_[from].first;
  const Interval& last = pending_[to - 1];
  Plan best{{}, kNeverFits};
  const auto consider = [&](BlockForm form, u64 numbers, u128 top, int low_bits) {
    if (numbers >= kTooMany || top >> low_bits >= kTooMany) return;
    const Block block{first,
                      0,
                      static_cast<u16>(numbers),
                      static_cast<u16>((top >> low_bits) + 1),
                      static_cast<u8>(low_bits),
                      form,
                      static_cast<u8>(set_bits_[to - 1] & 63)};
    if (sizeof block + block.end() < best.bytes) best = {block, sizeof block + block.end()};
  };
  const auto consider_code = [&](BlockForm form, u64 numbers, u128 top) {
    const int even = width_of(top) - width_of(numbers);
    for (int low_bits = even - 1; low_bits <= even + 1; ++low_bits)
      consider(form, numbers, top, std::clamp(low_bits, 0, 127));
  };
  if (set_bits_[to - 1] == 0) consider(BlockForm::bits, 0, last.last - first, 0);
  consider_code(BlockForm::values,
                members_before_[to - 1] + members_of(last) - members_before_[from],
                last.last - first);
  const bool is_open = last.last == kMaxU128;
  consider_code(BlockForm::edges, 2 * (to - from) - (is_open ? 1 : 0),
                (is_open ? last.first : last.last + 1) - first);
  return best;
}

size_t PagePacker::best_cut(size_t end) const {
  // With more gaps of about the widest, the intervals are spread, and not in clusters.
  constexpr size_t kMostClusters = 12;
  const auto gap = [this](size_t i) { return pending_[i].first - pending_[i - 1].last; };
  const size_t from = std::max<size_t>(accepted_, 1);
  u128 widest = 0;
  for (size_t i = from; i < end; ++i) widest |= gap(i);
  boost::container::static_vector<size_t, kMostClusters + 1> starts;
  for (size_t i = from; i < end && starts.size() <= kMostClusters; ++i) {
    if (gap(i) >= widest / 64) starts.push_back(i);
  }
  u64 least = plan(0, end).bytes;
  size_t cut = 0;
  const auto consider = [&](size_t at, u64 rest) {
    if (plan(0, at).bytes + rest >= least) return;
    least = plan(0, at).bytes + rest;
    cut = at;
  };
  if (accepted_ != 0 && accepted_ != end) consider(accepted_, plan(accepted_, end).bytes);
  if (starts.empty()) return cut;
  consider(starts.front(), plan(starts.front(), end).bytes);
  if (starts.size() > kMostClusters) return cut;
  u64 apart = 0;
  for (size_t i = 0; i < starts.size(); ++i)
    apart += plan(starts[i], i + 1 < starts.size() ? starts[i + 1] : end).bytes;
  consider(starts.front(), apart);
  return cut;
}

void PagePacker::append(const Interval& interval, u64 set) {
  if (!pending_.empty() && pending_.back().last + 1 == interval.first && sets_.back() == set) {
    pending_.back().last = interval.last;
    return;
  }
  while (pending_.size() - accepted_ >= kLookahead) advance(pending_.size());
  members_before_.push_back(
      pending_.empty() ? 0 : members_before_.back() + members_of(pending_.back()));
  pending_.push_back(interval);
  sets_.push_back(set);
  set_bits_.push_back(std::max<u8>(std::bit_width(set), set_bits_.empty() ? 0 : set_bits_.back()));
}

// Takes the intervals up to `end` into the open block, or else closes a block or the page.
void PagePacker::advance(size_t end) {
  const u64 used = kDirectoryAt + blocks_.size() * sizeof(Block) + data_bytes_;
  const auto fits = [&](size_t count) { return used + plan(0, count).bytes <= kPageRoom; };
  if (const size_t cut = best_cut(end); cut != 0 && fits(cut)) return close_block(cut);
  if (fits(end)) {
    accepted_ = end;
    return;
  }
  size_t count = accepted_;
  for (size_t step = kLookahead / 2; step != 0; step /= 2)
    count += count + step < end && fits(count + step) ? step : 0;
  count != 0 ? close_block(count) : close_page();
}

void PagePacker::close_block(size_t count) {
  Block& block = blocks_.emplace_back(plan(0, count).block);
  block.start = data_bytes_;
  encode(block, std::span(pending_).first(count), sets_.data(), data_.data());
  data_bytes_ = block.end();
  const auto drop = [count](auto&... lists) {
    (lists.erase(lists.begin(), lists.begin() + static_cast<i64>(count)), ...);
  };
  drop(pending_, members_before_, sets_, set_bits_);
  accepted_ = 0;
}

void PagePacker::close_page() {
  std::array<u8, kPageBytes> page{};
  const size_t directory_end = kDirectoryAt + blocks_.size() * sizeof(Block);
  for (Block& block : blocks_) block.start += directory_end;
  store<u64>(page.data(), blocks_.size());
  std::memcpy(&page[kDirectoryAt], blocks_.data(), directory_end - kDirectoryAt);
  std::memcpy(&page[directory_end], data_.data(), data_bytes_);
  blocks_.clear();
  data_.fill(0);
  data_bytes_ = 0;
  take_(page.data());
}

void PagePacker::flush() {
  while (accepted_ != pending_.size()) advance(pending_.size());
  if (accepted_ != 0) close_block(accepted_);
  if (!blocks_.empty()) close_page();
}

}  // namespace bitsieve
