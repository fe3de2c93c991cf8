#include <mutex>

#include "cells/cell_image.h"
#include "kinds/dense/dense.h"

namespace bitsieve {
namespace {

class ValueCollector final : public Collector {
 public:
  ValueCollector(const BuildSpec& spec, const Budget& budget)
      : spec_(spec), budget_(budget), cell_bits_(spec.kind->cell_bits), lanes_(budget.threads) {
    if (spec.range) start(*spec.range);
  }

  Fault make_room(unsigned thread, const Interval& values) override {
    std::optional<Interval>& known = lanes_[thread].known;
    if (known && contains(*known, values)) return nullptr;
    if (!contains(dense_values(spec_.scheme().rule), values)) {
      return "is not IPv4, which is all that a bitmap can hold; use <kind ranges>";
    }
    if (spec_.range && !contains(*spec_.range, values)) return "is outside the <range>";
    const std::lock_guard lock(mutex_);
    const Interval wider = hull(seen_, values);
    if (!spec_.range && wider.last - wider.first > kMaxFoundSpan) return kTooFarApart;
    // Whatever comes later lies this close to the first value.
    if (!image_) start({wider.first - kMaxFoundSpan, wider.first + kMaxFoundSpan});
    known = seen_ = wider;
    return nullptr;
  }

  void add(unsigned thread, const HashedKeys& keys) override {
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
    const std::optional<Interval> range = spec_.range ? spec_.range : seen_;
    if (!range) return approve(0);
    const SegmentEntry entry = covering(cell_bits_, *range);
    // How many pages the values fall on is not known until they are written.
    SegmentWriter writer = output.begin_segment(entry, 0);
    image_->write(writer, entry.first_page - static_cast<u64>(origin_ / entry.cells_per_page()));
    approve(writer.census().occupied);
    output.end_segment(writer, writer.census().occupied);
  }

 private:
  struct alignas(kLineBytes) Lane {
    std::optional<Interval> known;  // To be admitted already.
  };

  void start(const Interval& room) {
    const SegmentEntry entry = covering(cell_bits_, room);
    origin_ = values_of(entry).first;
    image_.emplace(cell_bits_, entry.cells, budget_);
  }

  const BuildSpec& spec_;
  const Budget& budget_;
  unsigned cell_bits_;
  std::vector<Lane> lanes_;
  std::mutex mutex_;
  std::optional<Interval> seen_;
  u128 origin_ = 0;
  std::optional<CellImage> image_;
};

}  // namespace

void DenseKind::settle(BuildSpec& spec) const {
  const std::string text = spec.shape.range.value_or("");
  if (text.empty()) return;
  Interval range;
  const Fault fault = parse_values(spec.scheme().rule, text, range);
  require(fault == nullptr, "<range> is written A..B, and {} {}", quote(text),
          fault != nullptr ? fault : "");
  require(range.first != range.last || text.find_first_of("./") != std::string::npos,
          "<range> is written A..B");
  require(contains(dense_values(spec.scheme().rule), range),
          "a bitmap holds only IPv4 addresses; use <kind ranges>");
  require(range.last - range.first <= kMaxStatedSpan,
          "<range> {} spans more than 2^40 values; use <kind ranges>", quote(text));
  spec.range = range;
}

void DenseKind::take_size(const Store& model, BuildSpec& spec) const {
  spec.range = span_of(model);
}

void DenseKind::lay_out_empty(const BuildSpec& spec, bool for_plan, Contents& contents) const {
  require(spec.range || !for_plan, "give the values to plan for with <range A..B>");
  if (spec.range) contents.place(covering(cell_bits, *spec.range));
}

std::unique_ptr<Collector> DenseKind::collect(const BuildSpec& spec, const Budget& budget) const {
  return std::make_unique<ValueCollector>(spec, budget);
}

}  // namespace bitsieve
