// Builds of the `ranges` kind.
#include "ops/collector.h"
#include "ops/interval_sorter.h"

namespace bitsieve {
namespace {

class RangeCollector final : public Collector {
 public:
  RangeCollector(const Blueprint& blueprint, const Budget& budget)
      : blueprint_(blueprint), budget_(budget), sorter_(budget) {}

  void add(unsigned thread, const Digests& keys) override { sorter_.add(thread, keys); }
  void add_range(unsigned thread, const Interval& values) override { sorter_.add(thread, values); }

  void write(Output& output, const Approve& approve) override {
    output.contents.header = blueprint_.header;
    approve(write_ranges(output, sorter_.finish(), budget_));
  }

 private:
  const Blueprint& blueprint_;
  const Budget& budget_;
  IntervalSorter sorter_;
};

}  // namespace

std::unique_ptr<Collector> collect_ranges(const Blueprint& blueprint, const Budget& budget) {
  return std::make_unique<RangeCollector>(blueprint, budget);
}

}  // namespace bitsieve
