#include "kinds/ranges/ranges_source.h"

#include "kinds/ranges/flat.h"
#include "kinds/ranges/ranges_finder.h"

namespace bitsieve {

std::span<const Interval> RangesSource::refill() {
  size_t count = 0;
  while (!reader_ || (count = reader_->read(found_)) == 0) {
    if (page_ >= end_) return {};
    segment_->examine(page_);
    std::memcpy(copy_.data(), segment_->page(page_), kPageBytes);
    reader_.emplace(*segment_, page_++, copy_.data());
    if (++pages_read_ % pages_held_ == 0) segment_->release_all();
  }
  if (last_ >= found_.front().first) segment_->damaged(page_ - 1, "has members out of order");
  last_ = found_[count - 1].last;
  return {found_.data(), count};
}

void RangesSource::seek(u128 value) {
  if (page_ >= end_ || is_flat(segment_->entry())) return;
  const PageIndex& index = ranges_finder(*segment_).index();
  if (value < index.first_of(*segment_, page_)) return;
  page_ = std::max(page_, index.page_of(*segment_, value));
  reader_.reset();
}

}  // namespace bitsieve
