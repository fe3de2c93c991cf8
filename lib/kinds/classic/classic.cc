#include "kinds/classic/classic.h"

#include <cmath>

#include "cells/cell_image.h"
#include "cells/filter_editor.h"
#include "cells/hash_spool.h"
#include "kinds/hashed/hashed_kind.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

// The k spots of a key depend on m, so whole hashes wait in a spool. What is counted is a mix of
// each, which spreads even the weakest hash over the parts.
class ProbeCollector final : public HashCollector {
 public:
  ProbeCollector(const HashedKind& kind, const BuildSpec& spec, const Budget& budget)
      : HashCollector(kind, spec, budget), hashes_(std::in_place, spec.scheme(), budget) {}

  void add(unsigned thread, const HashedKeys& keys) override {
    std::array<u64, kBatchKeys> identities;
    identify(spec_.scheme(), keys, identities.data());
    HashCollector::add(thread, {keys.size, {identities.data()}});
    hashes_->add(thread, keys);
  }

 private:
  void fill(SegmentWriter& writer, const Layout& layout) override {
    numbers_.reset();
    CellImage image(1, writer.entry().cells, writer.budget());
    hashes_->replay("placing", [&](unsigned thread, u64, const HashedKeys& some) {
      layout.each_slice(some,
                        [&](size_t, std::span<const u64> spots) { image.add(thread, spots); });
    });
    hashes_.reset();
    image.write(writer, 0);
  }

  std::optional<HashSpool> hashes_;
};

// The false-positive rate of a filter whose hash reads bytes, found by looking up keys that it does
// not hold. They are always the same keys. It is `theory` unless they show that to be wrong.
double sampled_rate(const Store& store, double theory) {
  constexpr u64 kEnoughHits = 1000;  // For a deviation of 3%.
  // Beyond memory, each key is a read from disk.
  const u64 most = store.fits_in_memory() ? 1 << 22 : 1 << 13;
  std::vector<std::array<u64, 2>> bytes(kBatchKeys);
  std::vector<std::string_view> keys;
  keys.reserve(bytes.size());
  for (const auto& key : bytes) keys.emplace_back(reinterpret_cast<const char*>(&key), sizeof key);
  HashBuffer buffer;
  u64 asked = 0;
  u64 hits = 0;
  while (asked < most && hits < kEnoughHits && theory > 0) {
    for (auto& key : bytes) key = {mix(mix(++asked)), mix(asked)};
    std::array<bool, kBatchKeys> found;
    store.test(buffer.hash(store.scheme(), {keys.size(), keys.data()}), found.data());
    hits += std::ranges::count(found, true);
  }
  const double expected = theory * static_cast<double>(asked);
  const auto seen = static_cast<double>(hits);
  const bool agrees = std::abs(seen - expected) <= 3 * std::sqrt(expected) + 2;
  return agrees ? theory : seen / static_cast<double>(asked);
}

class ClassicKind final : public HashedKind {
 public:
  constexpr ClassicKind()
      : HashedKind({Kind::classic, "classic", 1, {.cells = "bits", .in_place = true}}) {}

  bool takes_foreign_hashes() const override { return true; }

  bool accepts(const KeyScheme& scheme, std::span<const SegmentEntry> before,
               const SegmentEntry& entry) const override {
    const HashId& hash = hash_id(scheme.hash);
    return before.empty() && entry.cells % hash.bit_unit == 0 && entry.k >= 1 &&
           entry.k <= hash.most_probes &&
           (hash.fixed_probes == 0 || entry.k == hash.fixed_probes) &&
           (!hash.blocked || entry.cells <= hash.most_bits);
  }

  std::unique_ptr<Layout> layout(const KeyScheme& scheme,
                                 const SegmentEntry& entry) const override {
    return classic_layout(hash_id(scheme.hash), entry);
  }

  SegmentEntry size(const KeyScheme& scheme, const Sizing& sizing) const override {
    return size_classic(hash_id(scheme.hash), sizing);
  }

  double rate(const KeyScheme& scheme, const SegmentEntry& entry, double keys) const override {
    return classic_rate(hash_id(scheme.hash), entry, keys);
  }

  // It sits right at its rate, so it gets the room that an estimate needs.
  double rate_slack(const SegmentEntry& entry) const override {
    return 1.01 + 2 * entry.k / std::sqrt(entry.cells);
  }

  void settle(BuildSpec& spec) const override {
    const std::optional<double> bits = spec.shape.bits_per_key;
    require(!bits || (*bits > 0 && *bits <= 1000),
            "<bits-per-key> must be above 0 and at most 1000");
    require(!(spec.shape.fpr && bits), "give <fpr> or <bits-per-key>, not both");
    HashedKind::settle(spec);
    Header unused;
    segment_for(spec, 1, {}, unused);  // So that impossible options fail before any key is read.
  }

  std::unique_ptr<Collector> collect(const BuildSpec& spec, const Budget& budget) const override {
    return std::make_unique<ProbeCollector>(*this, spec, budget);
  }

  void describe(const Store& store, const SegmentEntry& entry, const SumHistogram& sums,
                SegmentInfo& info) const override {
    HashedKind::describe(store, entry, sums, info);
    const auto defies_theory = hash_id(store.scheme().hash).defies_theory;
    if (defies_theory != nullptr && defies_theory(entry.cells))
      info.fpr_now = sampled_rate(store, info.fpr_now);
  }

  std::unique_ptr<Editor> edit(WritableStore& file) const override {
    return std::make_unique<FilterEditor>(file);
  }
};

}  // namespace

const KindOps& classic_kind() {
  static constexpr ClassicKind kClassic;
  return kClassic;
}

}  // namespace bitsieve
