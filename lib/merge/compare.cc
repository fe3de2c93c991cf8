#include "kinds/table.h"
#include "lookup/filter.h"
#include "merge/inputs.h"

namespace bitsieve {
namespace {

Comparison compare_stores(const Store& a, const Store& b, const Budget& budget, bool keep) {
  require_same_keys(a, b);
  Comparison result = ops_of(a).compare(a, b, budget, keep);
  result.jaccard = result.either == 0 ? 1 : result.both.approximate() / result.either.approximate();
  return result;
}

}  // namespace

Comparison compare(const fs::path& a, const fs::path& b, const Resources& resources) {
  const Store first(a, find_kind);
  const Store second(b, find_kind);
  const std::array scans = {Scan(first), Scan(second)};
  return compare_stores(first, second, Budget(resources, {}), false);
}

Comparison compare(const Filter& a, const Filter& b) {
  const auto first = FilterAccess::store(a);
  const auto second = FilterAccess::store(b);
  const bool keep = first->end() + second->end() <= first->budget().map_room;
  std::vector<Scan> scans;
  for (const Store* store : {first.get(), second.get()}) {
    if (!std::ranges::all_of(store->segments(), &Segment::all_checked)) scans.emplace_back(*store);
  }
  return compare_stores(*first, *second, first->budget(), keep);
}

}  // namespace bitsieve
