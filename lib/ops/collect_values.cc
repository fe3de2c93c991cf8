// Builds of a bitmap or a tally.
#include <mutex>

#include "kinds/bitmap.h"
#include "ops/cell_image.h"
#include "ops/collector.h"

namespace bitsieve {
namespace {

class ValueCollector final : public Collector {
 public:
  ValueCollector(const Blueprint& blueprint, const Budget& budget)
      : blueprint_(blueprint),
        budget_(budget),
        kind_(blueprint.header.design.kind),
        lanes_(budget.threads) {
    if (blueprint.range) start(*blueprint.range);
  }

  Fault admit(unsigned thread, const Interval& values) override {
    const auto within = [](const Interval& outer, const Interval& inner) {
      return contains(outer, inner.first) && contains(outer, inner.last);
    };
    std::optional<Interval>& known = lanes_[thread].known;
    if (known && within(*known, values)) return nullptr;
    if (!within(dense_values(blueprint_.header.design.rule), values)) {
      return "is not IPv4, which is all that a bitmap can hold; use --kind ranges";
    }
    if (blueprint_.range && !within(*blueprint_.range, values)) return "is outside the --range";
    const std::lock_guard lock(mutex_);
    const Interval wider = hull(seen_, values);
    if (!blueprint_.range && wider.last - wider.first > kMaxFoundSpan) return kTooFarApart;
    // Whatever comes later lies this close to the first value.
    if (!image_) start({wider.first - kMaxFoundSpan, wider.first + kMaxFoundSpan});
    known = seen_ = wider;
    return nullptr;
  }

  void add(unsigned thread, const Digests& keys) override {
    std::array<u64, kBatchKeys> cells;
    const auto origin = static_cast<u64>(origin_);
    for (size_t i = 0; i < keys.size; ++i) cells[i] = keys.words[0][i] - origin;
    image_->add(thread, {cells.data(), keys.size});
  }

  void add_range(unsigned thread, const Interval& values) override {
    image_->add_run(thread, static_cast<u64>(values.first - origin_),
                    static_cast<u64>(values.last - origin_));
  }

  void write(Output& output, const Approve& approve) override {
    output.contents.header = blueprint_.header;
    const std::optional<Interval> range = blueprint_.range ? blueprint_.range : seen_;
    if (!range) return approve(0);
    const SegmentEntry entry = covering(kind_, *range);
    // How many pages the values fall on is not known until they are written.
    SegmentWriter writer = output.begin_segment(entry, 0);
    image_->write(writer, entry.first_page - static_cast<u64>(origin_ / cells_per_page(kind_)));
    approve(writer.census().occupied);
    output.end_segment(writer, writer.census().occupied);
  }

 private:
  struct alignas(kLineBytes) Lane {
    std::optional<Interval> known;  // To be admitted already.
  };

  void start(const Interval& room) {
    const SegmentEntry entry = covering(kind_, room);
    origin_ = values_of(kind_, entry).first;
    image_.emplace(kind_, entry.cells, budget_);
  }

  const Blueprint& blueprint_;
  const Budget& budget_;
  Kind kind_;
  std::vector<Lane> lanes_;
  std::mutex mutex_;
  std::optional<Interval> seen_;
  u128 origin_ = 0;
  std::optional<CellImage> image_;
};

}  // namespace

std::unique_ptr<Collector> collect_values(const Blueprint& blueprint, const Budget& budget) {
  return std::make_unique<ValueCollector>(blueprint, budget);
}

}  // namespace bitsieve
