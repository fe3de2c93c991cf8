// Exact sets as streams of sorted intervals.
#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/numbers.h"

namespace bitsieve {

// Which members of a set that counts are wanted: bit v stands for those that came v times.
inline constexpr unsigned kAnyCount = 0xfffe;

// A set as one bit for each value, in pages numbered from value 0.
class BitPages {
 public:
  // The first page and the end.
  virtual std::pair<u64, u64> pages() const = 0;
  // In order. Pages that are left out are empty. Unless `keep`, they are then unmapped.
  virtual void scan(u64 first, u64 count, bool keep,
                    const std::function<void(u64 number, const u8* page)>& take) const = 0;
  // At least as many as the page has, without reading it.
  virtual u64 most_members(u64 page) const = 0;

 protected:
  ~BitPages() = default;
};

// Gives intervals in order. They do not overlap, but may touch.
class IntervalSource : Pinned {
 public:
  virtual ~IntervalSource() = default;

  bool next(Interval& interval) {
    if (at_ == run_.size()) {
      run_ = refill();
      at_ = 0;
      if (run_.empty()) return false;
    }
    interval = run_[at_++];
    return true;
  }

  // Says that no value below this one is wanted. Some may come all the same.
  void skip_to(u128 value) {
    if (!run_.empty() && run_.back().last >= value) {
      while (at_ < run_.size() && run_[at_].last < value) ++at_;
      return;
    }
    at_ = run_.size();
    seek(value);
  }

  // The same members, if they are stored in a form that threads can share. Else null.
  virtual const BitPages* bit_pages() const { return nullptr; }

 private:
  // Empty at the end.
  virtual std::span<const Interval> refill() = 0;
  // For skip_to(), where the source can find a later place without reading up to it.
  virtual void seek(u128 /*value*/) {}

  std::span<const Interval> run_;
  size_t at_ = 0;
};

using IntervalSources = std::vector<std::unique_ptr<IntervalSource>>;
using TakeInterval = std::function<void(const Interval&)>;

// Bit 0 stands for the value `start`.
template <class Take>
void each_run_of_bits(u64 bits, u128 start, const Take& take) {
  while (bits != 0) {
    const u64 beyond = bits + (bits & -bits);  // The carry runs to the end of the lowest run.
    take(Interval{start + std::countr_zero(bits), start + std::countr_zero(beyond) - 1});
    bits &= beyond;
  }
}

}  // namespace bitsieve
