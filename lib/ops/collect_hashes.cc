// Builds of the approximate kinds. Their hashes wait in the partitioner, where they are counted, so
// that the filter can be sized for exactly the keys that came.
#include "ops/cell_image.h"
#include "ops/collector.h"
#include "ops/digest_spool.h"
#include "ops/fill.h"
#include "spill/distinct.h"

namespace bitsieve {
namespace {

// For `bloom` and `counting`, whose spots are the hashes themselves.
class HashCollector final : public Collector {
 public:
  HashCollector(const Blueprint& blueprint, const Budget& budget)
      : blueprint_(blueprint),
        budget_(budget),
        hashes_(budget, {.memory = budget.holding(), .lanes = budget.threads}) {}

  void add(unsigned thread, const Digests& keys) override {
    hashes_.lane(thread).add(keys.first());
  }

  void write(Output& output, const Approve& approve) override {
    const Design& design = blueprint_.header.design;
    const u64 keys = count_distinct(hashes_, budget_, budget_.working() / 4 * 3);
    approve(keys);
    const SegmentEntry entry = blueprint_.segment_for(keys, least_record(hashes_));
    output.contents.header = blueprint_.header_for(entry);
    SegmentWriter writer = output.begin_segment(entry, keys);
    fill_pages(writer, hashes_, filling_for(*traits(design.kind).layout(design, entry)), budget_);
    output.end_segment(writer, keys);
  }

 private:
  const Blueprint& blueprint_;
  const Budget& budget_;
  Partitioner hashes_;
};

// For `classic`, whose k spots a key depend on m. Whole digests wait in a spool. What is counted
// is a mix of each, which spreads even the weakest hash over the parts.
class ProbeCollector final : public Collector {
 public:
  ProbeCollector(const Blueprint& blueprint, const Budget& budget)
      : blueprint_(blueprint),
        budget_(budget),
        digests_(blueprint.header.design, budget),
        identities_(std::in_place, budget,
                    Partitioner::Options{.memory = budget.holding(), .lanes = budget.threads}) {}

  void add(unsigned thread, const Digests& keys) override {
    std::array<u64, kBatchKeys> identities;
    identify(blueprint_.header.design, keys, identities.data());
    identities_->lane(thread).add(std::span<const u64>(identities.data(), keys.size));
    digests_.add(thread, keys);
  }

  void write(Output& output, const Approve& approve) override {
    const Design& design = blueprint_.header.design;
    const u64 keys = count_distinct(*identities_, budget_, budget_.working() / 4 * 3);
    approve(keys);
    const SegmentEntry entry = blueprint_.segment_for(keys, least_record(*identities_));
    identities_.reset();
    output.contents.header = blueprint_.header_for(entry);
    SegmentWriter writer = output.begin_segment(entry, keys * entry.k);
    CellImage image(Kind::classic, entry.cells, budget_);
    const auto layout = traits(design.kind).layout(design, entry);
    digests_.replay("placing", [&](unsigned thread, u64, const Digests& some) {
      layout->each_slice(some,
                         [&](size_t, std::span<const u64> spots) { image.add(thread, spots); });
    });
    image.write(writer, 0);
    output.end_segment(writer, keys);
  }

 private:
  const Blueprint& blueprint_;
  const Budget& budget_;
  DigestSpool digests_;
  std::optional<Partitioner> identities_;
};

}  // namespace

std::unique_ptr<Collector> collect_hashes(const Blueprint& blueprint, const Budget& budget) {
  return std::make_unique<HashCollector>(blueprint, budget);
}

std::unique_ptr<Collector> collect_probes(const Blueprint& blueprint, const Budget& budget) {
  return std::make_unique<ProbeCollector>(blueprint, budget);
}

}  // namespace bitsieve
