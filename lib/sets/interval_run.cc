#include "sets/interval_run.h"

#include <array>

namespace bitsieve {
namespace {

// In place of a step: the halves of an interval's ends follow.
constexpr u64 kWhole = kMaxU64;

class RunSource final : public IntervalSource {
 public:
  explicit RunSource(const RecordRun<u64>& run) : run_(run) {}

 private:
  std::span<const Interval> refill() override {
    size_t count = 0;
    for (; count < found_.size() && (!left_.empty() || next_ < run_.blocks()); ++count) {
      const u64 step = word();
      const u128 first = step != kWhole ? reached_ + step : value();
      reached_ = step != kWhole ? first : value();
      found_[count] = {first, reached_};
    }
    return {found_.data(), count};
  }

  u64 word() {
    if (left_.empty()) left_ = run_.block(next_++, scratch_);
    return std::exchange(left_, left_.subspan(1)).front();
  }
  u128 value() {
    const u64 high = word();
    return join_halves(high, word());
  }

  const RecordRun<u64>& run_;
  size_t next_ = 0;
  Buffer scratch_;
  std::span<const u64> left_;
  u128 reached_ = 0;
  std::array<Interval, 64> found_;
};

}  // namespace

void IntervalRun::put(const Interval& interval) {
  const u128 step = interval.first - std::exchange(reached_, interval.last);
  if (step < kWhole && interval.first == interval.last) return run_.append(step);
  run_.append(kWhole);
  for (const u128 end : {interval.first, interval.last}) {
    run_.append(high_half(end));
    run_.append(end);
  }
}

void IntervalRun::append(const Interval& interval) {
  if (last_ && (interval.first <= last_->last || interval.first - 1 == last_->last)) {
    last_->last = std::max(last_->last, interval.last);
    return;
  }
  if (last_) put(*last_);
  last_ = interval;
}

void IntervalRun::close() {
  if (last_) put(*last_);
  run_.close();
}

std::unique_ptr<IntervalSource> IntervalRun::read() const {
  return std::make_unique<RunSource>(run_);
}

}  // namespace bitsieve
