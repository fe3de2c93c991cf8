#include "kinds/table.h"

#include "base/names.h"

namespace bitsieve {
namespace {

constexpr std::array kTable = {bloom_kind,  static_kind, classic_kind, counting_kind,
                               bitmap_kind, tally_kind,  ranges_kind};

std::vector<Named<Kind>> names() {
  std::vector<Named<Kind>> all;
  all.reserve(kTable.size());
  for (const auto row : kTable) all.push_back({row().id, row().name});
  return all;
}

}  // namespace

const KindOps* find_kind(Kind id) {
  const auto* row = std::ranges::find(kTable, id, [](auto kind) { return kind().id; });
  return row != kTable.end() ? &(*row)() : nullptr;
}

Kind implied_kind(const ShapeOptions& shape, const BuildOptions& options) {
  if (shape.range) return Kind::bitmap;
  if (shape.bits_per_key || shape.probes || is_foreign(options.hash.value_or(Hash::xxh3)))
    return Kind::classic;
  if (options.key == KeyRule::domain) return Kind::static_;
  if (options.key == KeyRule::ip || options.key == KeyRule::uuid) return Kind::ranges;
  return options.labels ? Kind::static_ : kDefaultKind;
}

KindFacts facts_of(Kind kind) {
  require(find_kind(kind) != nullptr, "unknown kind");
  return find_kind(kind)->facts;
}

std::string to_string(Kind kind) {
  return name_in(names(), kind);
}

Kind parse_kind(std::string_view name) {
  return value_in(names(), name, "kind");
}

std::vector<Kind> kinds() {
  return values_in(names());
}

}  // namespace bitsieve
