#include "sets/interval_run.h"

namespace bitsieve {
namespace {

class RunSource final : public IntervalSource {
 public:
  RunSource(const Spool& spool, std::span<const Extent> blocks) : spool_(spool), blocks_(blocks) {}

 private:
  std::span<const Interval> refill() override {
    if (blocks_.empty()) return {};
    if (blocks_.size() > 1) spool_.will_fetch(blocks_[1]);
    const std::span<const u8> bytes = spool_.fetch(blocks_.front(), scratch_);
    blocks_ = blocks_.subspan(1);
    return {reinterpret_cast<const Interval*>(bytes.data()), bytes.size() / sizeof(Interval)};
  }

  const Spool& spool_;
  std::span<const Extent> blocks_;
  Buffer scratch_;
};

}  // namespace

void IntervalRun::append(const Interval& interval) {
  if (!block_.empty() &&
      (interval.first <= block_.back().last || interval.first - 1 == block_.back().last)) {
    block_.back().last = std::max(block_.back().last, interval.last);
    return;
  }
  if (block_.size() == kBlockIntervals) close();
  block_.reserve(kBlockIntervals);
  block_.push_back(interval);
  ++size_;
}

void IntervalRun::close() {
  if (!block_.empty())
    blocks_.push_back(spool_->keep(block_.data(), block_.size() * sizeof(Interval)));
  block_ = {};
  block_.shrink_to_fit();
}

std::unique_ptr<IntervalSource> IntervalRun::read() const {
  return std::make_unique<RunSource>(*spool_, blocks_);
}

}  // namespace bitsieve
