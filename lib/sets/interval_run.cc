#include "sets/interval_run.h"

namespace bitsieve {
namespace {

class RunSource final : public IntervalSource {
 public:
  explicit RunSource(const RecordRun<Interval>& run) : run_(run) {}

 private:
  std::span<const Interval> refill() override {
    return next_ < run_.blocks() ? run_.block(next_++, scratch_) : std::span<const Interval>();
  }

  const RecordRun<Interval>& run_;
  size_t next_ = 0;
  Buffer scratch_;
};

}  // namespace

void IntervalRun::append(const Interval& interval) {
  if (last_ && (interval.first <= last_->last || interval.first - 1 == last_->last)) {
    last_->last = std::max(last_->last, interval.last);
    return;
  }
  if (last_) run_.append(*last_);
  last_ = interval;
}

void IntervalRun::close() {
  if (last_) run_.append(*last_);
  run_.close();
}

std::unique_ptr<IntervalSource> IntervalRun::read() const {
  return std::make_unique<RunSource>(run_);
}

}  // namespace bitsieve
