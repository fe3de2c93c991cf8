#include "kinds/kind.h"

#include <array>
#include <cmath>

#include "base/message.h"
#include "hash/mix.h"
#include "kinds/bitmap.h"
#include "kinds/bloom.h"
#include "kinds/classic.h"
#include "kinds/counting.h"
#include "kinds/ranges.h"

namespace bitsieve {

std::span<const u64> Layout::locate(const Digests& keys, u64* /*room*/) const {
  return keys.first();
}

bool Layout::test_keys(const u8* /*pages*/, const Digests& /*keys*/, bool* /*hits*/) const {
  return false;
}

std::optional<u64> Layout::remove(Pages /*pages*/, u64 /*spot*/) const {
  fail(ErrorCode::refused, "this kind cannot remove keys");
}

const KindTraits& traits(Kind kind) {
  static constexpr std::array kTable = {&kBloomKind,  &kClassicKind, &kCountingKind,
                                        &kBitmapKind, &kTallyKind,   &kRangesKind};
  return *kTable.at(static_cast<size_t>(kind) - 1);
}

double present_rate(const Design& design, const SegmentEntry& entry, const SumHistogram& sums,
                    u64 occupied) {
  const KindTraits& kind = traits(design.kind);
  if (kind.rate == nullptr) return 0;
  const double estimate = estimate_keys(entry, occupied);
  if (kind.page_rate == nullptr) return kind.rate(design, entry, estimate);
  double page_rates = 0;
  for (u64 sum = 1; sum < sums.pages().size(); ++sum) {
    const u32 pages = sums.pages()[sum];
    if (pages != 0)
      page_rates += pages * kind.page_rate(entry, static_cast<double>(sum) / kPageBits);
  }
  return page_rates / static_cast<double>(entry.pages(design.kind)) + estimate * 0x1p-64;
}

u32 make_salt(const SegmentEntry& entry, u64 digest) {
  for (const u64 part : {entry.cells, u64{entry.k}, std::bit_cast<u64>(entry.fpr)})
    digest = mix(mix(digest) ^ part);
  return 1 + scale(digest, kMaxSalt);
}

std::string design_fault(const Design& design) {
  const bool values = design.rule == KeyRule::integer || design.rule == KeyRule::ip;
  const bool foreign = !takes_salt(design) && design.hash != Hash::none;
  const bool integer_funnel = design.funnel == Funnel::int32 || design.funnel == Funnel::int64;
  const std::string kind = to_string(design.kind);
  const std::string hash = to_string(design.hash);
  if (is_exact(design.kind)) {
    if (!values) return concat("a ", kind, " file holds numbers; use --key int or --key ip");
    if (design.hash != Hash::none || design.seed != 0) {
      return concat("a ", kind, " file is exact, so it has no hash or seed");
    }
  } else if (design.hash == Hash::none) {
    return concat("a ", kind, " filter needs a hash");
  }
  if (design.hash >= Hash::first_custom && design.rule != KeyRule::integer) {
    return "the keys under a custom hash id are 64-bit hashes, so the key rule must be int";
  }
  if (!foreign) {
    return design.funnel == Funnel::bytes ? "" : "--funnel goes only with another system's --hash";
  }
  if (design.kind != Kind::classic) return concat("--hash ", hash, " needs --kind classic");
  if (design.seed != 0) return concat("--hash ", hash, " has no seed");
  if (design.rule == KeyRule::ip) return concat("--hash ", hash, " cannot take --key ip");
  if (design.hash == Hash::parquet && design.funnel == Funnel::utf16)
    return "Parquet has no UTF-16 keys";
  if (integer_funnel != (design.rule == KeyRule::integer)) {
    return "--key int goes with --funnel int or long, and only with those";
  }
  return "";
}

double estimate_keys(const SegmentEntry& entry, u64 occupied_cells) {
  if (occupied_cells == 0) return 0;
  const auto cells = static_cast<double>(entry.cells);
  const double fill = std::min(static_cast<double>(occupied_cells), cells - 0.5) / cells;
  return std::log1p(-fill) / (entry.k * std::log1p(-1 / std::max(cells, 2.0)));
}

}  // namespace bitsieve
