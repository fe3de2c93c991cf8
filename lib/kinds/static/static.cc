#include "kinds/static/static.h"

#include "kinds/hashed/side_by_side.h"
#include "kinds/static/ribbon_kernels.h"

namespace bitsieve {
namespace {

class RibbonFinder final : public SpotFinder {
 public:
  explicit RibbonFinder(Geometry geometry)
      : SpotFinder(geometry.pages, kMaxU64), geometry_(geometry) {}

  void test(const u8* pages, std::span<const u64> spots, bool* hits) const override {
    ribbon_kernels().test(pages, geometry_, spots, hits);
  }

 private:
  Geometry geometry_;
};

}  // namespace

bool StaticKind::accepts(const KeyScheme& scheme, std::span<const SegmentEntry> before,
                         const SegmentEntry& entry) const {
  return is_ribbon(entry) ? entry.k != 0 && entry.cells % kPageBits == 0
                          : bloom_kind().accepts(scheme, before, entry);
}

std::unique_ptr<Finder> StaticKind::open(const KeyScheme& scheme, const SegmentEntry& entry) const {
  if (!is_ribbon(entry)) return bloom_kind().open(scheme, entry);
  return std::make_unique<RibbonFinder>(ribbon_geometry(entry));
}

Shortcuts StaticKind::shortcuts(const SegmentEntry& entry) const {
  if (!is_ribbon(entry)) return bloom_kind().shortcuts(entry);
  const Geometry geometry = ribbon_geometry(entry);
  return {geometry, ribbon_kernels().tester(geometry), ribbon_kernels().test_integers};
}

double StaticKind::rate(const KeyScheme& scheme, const SegmentEntry& entry, double keys) const {
  return is_ribbon(entry) ? expected_ribbon_rate(entry, keys)
                          : bloom_kind().rate(scheme, entry, keys);
}

void StaticKind::describe(const Store& store, const SegmentEntry& entry, const SumHistogram& sums,
                          SegmentInfo& info) const {
  if (!is_ribbon(entry)) return bloom_kind().describe(store, entry, sums, info);
  info.fpr_now = ribbon_rate(entry, sums, info.keys);
  // Its sums are codes, and say nothing of its bits.
  info.bits_set = 0;
  info.fill = 0;
  info.strip.clear();
}

void StaticKind::merge(Output& output, const Stores& inputs, const MergeOptions& options) const {
  const Store& own =
      **std::ranges::find(inputs, id, [](const auto& input) { return input->kind().id; });
  if (options.op != MergeOp::unite && inputs.size() != 1)
    refuse(own.name(), options.op == MergeOp::intersect ? Ability::intersect : Ability::subtract);
  for (const auto& input : inputs) {
    if (input->scheme() == own.scheme()) continue;
    fail(ErrorCode::refused,
         "cannot merge {} and {}: their hashes or seeds differ; build both with one <seed>",
         own.name(), input->name());
  }
  output.contents.header = {id, own.scheme()};
  write_side_by_side(output, inputs, options, distinct_segments(inputs), [&](const Group& group) {
    SegmentWriter writer = output.begin_segment(group.entry, group.keys);
    writer.write_windows(
        output.budget().threads, "merging",
        [&, &segment = *group.segments.front()](Window& window) {
          segment.scan(window.first(), window.end() - window.first(),
                       [&](u64 number, const u8* page) {
                         window.put(number, page,
                                    is_ribbon(group.entry) ? segment.page_entry(number).sum() : 0);
                       });
        });
    output.end_segment(writer, group.keys);
  });
}

const KindOps& static_kind() {
  static constexpr StaticKind kStatic;
  return kStatic;
}

}  // namespace bitsieve
