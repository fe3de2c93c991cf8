#include <algorithm>

#include "lookup/lookup.h"
#include "merge/merge_exceptions.h"

namespace bitsieve {
namespace {

// Asks files about keys in their stored form, which are not among their exceptions.
class CellProbe {
 public:
  bool holds(const Store& store, std::string_view stored) {
    const KeyScheme& scheme = store.scheme();
    const bool values = scheme.funnel == Funnel::bytes && has_values(scheme.rule);
    const auto halves = std::bit_cast<std::array<u64, 2>>(from_big_endian(stored));
    bool hit = false;
    if (scheme.rule == KeyRule::domain) {
      StringPool pool;
      const std::string_view name = pool.copy(stored);
      Lookup(store).answer({1, &name}, false, &hit, 0);  // An exception may cover it.
    } else {
      store.test(buffer_.hash(scheme, values ? KeyView{1, nullptr, &halves[0], &halves[1]}
                                             : KeyView{1, &stored}),
                 &hit);
    }
    // Each lookup can map many pages.
    if (store.end() > kMiB && ++lookups_ % 64 == 0) {
      for (const Segment* segment : store.segments()) segment->release_all();
    }
    return hit;
  }

 private:
  HashBuffer buffer_;
  u64 lookups_ = 0;
};

}  // namespace

ExceptionList merge_exceptions(ExceptionList kept, std::span<const std::unique_ptr<Store>> before,
                               const Store& next, MergeOp op) {
  // Later probes need them, when the file is closed.
  if (next.scheme().rule == KeyRule::domain) next.exceptions();
  if (before.empty()) return next.read_exceptions();
  if (op == MergeOp::subtract) return kept;
  const ExceptionList more = next.read_exceptions();
  if (more.bytes() == kept.bytes()) return kept;
  ExceptionList merged;
  CellProbe probe;
  for (size_t a = 0, b = 0; a < kept.bytes().size() || b < more.bytes().size();) {
    const int order = a == kept.bytes().size()   ? 1
                      : b == more.bytes().size() ? -1
                                                 : kept.at(a).compare(more.at(b));
    const std::string_view key = order <= 0 ? kept.at(a) : more.at(b);
    const auto holds = [&](const auto& store) { return probe.holds(*store, key); };
    if (op == MergeOp::intersect || order == 0 ||
        !(order < 0 ? holds(&next) : std::ranges::any_of(before, holds)))
      merged.append(key);
    if (order <= 0) a = kept.next(a);
    if (order >= 0) b = more.next(b);
  }
  return merged;
}

}  // namespace bitsieve
