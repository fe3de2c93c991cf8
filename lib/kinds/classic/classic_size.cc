#include <bitsieve/shape.h>

#include <cmath>
#include <numbers>

#include "kinds/classic/classic.h"
#include "store/census.h"

namespace bitsieve {
namespace {

using std::numbers::ln2;

// From here on, one deviation of a filter's rate is a few percent.
constexpr u64 kFewestForTextbook = 1000;

// The rate of a small filter depends on how many of its probes happen to coincide. This is the
// rate when the number of set bits is four deviations above its mean.
double unlucky_rate(const HashId& hash, const SegmentEntry& entry, double keys) {
  const auto m = static_cast<double>(entry.cells);
  const double probes = keys * entry.k;
  const double clear = std::pow(1 - 1 / m, probes);
  const double variance = m * clear * std::max(0.0, 1 - (1 + probes / m) * clear);
  const double set = std::min(probes, m * (1 - clear) + 4 * std::sqrt(variance));
  return classic_rate(hash, entry, estimate_keys(entry, static_cast<u64>(std::ceil(set))));
}

unsigned choose_probes(const HashId& hash, const Sizing& sizing, double bits_per_key) {
  if (hash.fixed_probes != 0) {
    require(sizing.probes.value_or(hash.fixed_probes) == hash.fixed_probes,
            "<hash {}> takes {} probes", hash.name, hash.fixed_probes);
    return hash.fixed_probes;
  }
  if (sizing.probes) {
    require(*sizing.probes >= 1 && *sizing.probes <= hash.most_probes,
            "<hash {}> takes 1 to {} probes", hash.name, hash.most_probes);
    return *sizing.probes;
  }
  if (hash.probes_for_stated_bits != nullptr && sizing.bits_per_key)
    return hash.probes_for_stated_bits(bits_per_key);
  const double ideal = bits_per_key * ln2;
  const double whole = hash.strict ? std::ceil(ideal) : std::round(ideal);
  return static_cast<unsigned>(std::clamp<double>(whole, 1, hash.most_probes));
}

}  // namespace

double classic_rate(const HashId& hash, const SegmentEntry& entry, double keys) {
  if (hash.blocked)
    return block_rate({1, entry.k, static_cast<unsigned>(hash.bit_unit / entry.k)},
                      entry.cells / hash.bit_unit, keys);
  const auto m = static_cast<double>(entry.cells);
  const double fill = -std::expm1(-keys * entry.k / m);
  const double floor = keys / hash.hash_values + (hash.arithmetic ? 4 * fill / m : 0);
  return std::min(1.0, std::pow(fill, entry.k) + floor);
}

SegmentEntry size_classic(const HashId& hash, const Sizing& sizing) {
  std::optional<double> stated_bits = sizing.bits_per_key;
  if (hash.usual_bits_per_key != 0 && !sizing.fpr && !stated_bits)
    stated_bits = hash.usual_bits_per_key;
  const double fpr = sizing.fpr.value_or(kDefaultFpr);
  const double bits_per_key = stated_bits.value_or(-std::log(fpr) / (ln2 * ln2));
  const auto keys = static_cast<double>(sizing.keys);
  const auto refuse = [&](const std::string& what) {
    fail(ErrorCode::invalid_argument, "<hash {}> cannot reach {} for {} keys{}", hash.name, what,
         sizing.keys, !is_foreign(hash.value) ? "" : "; use <hash xxh3>, or ask for less");
  };
  if (sizing.keys > kMaxWordValue || keys * bits_per_key > static_cast<double>(hash.most_bits)) {
    refuse(phrase("{} bits", keys * bits_per_key));
  }
  SegmentEntry entry{.capacity = sizing.keys, .k = choose_probes(hash, sizing, bits_per_key)};
  const auto with_bits = [&](u64 bits) {
    entry.cells = round_up(std::max<u64>(bits, 1), hash.bit_unit);
    if (hash.fit_bits != nullptr) entry.cells = hash.fit_bits(entry.cells, stated_bits.has_value());
    if (hash.strict) entry.k = choose_probes(hash, sizing, static_cast<double>(entry.cells) / keys);
    const bool scatters = !stated_bits && sizing.keys < kFewestForTextbook;
    return std::max(classic_rate(hash, entry, keys),
                    scatters ? unlucky_rate(hash, entry, keys) : 0);
  };
  const auto textbook = static_cast<u64>(hash.strict ? std::floor(keys * bits_per_key)
                                                     : std::ceil(keys * bits_per_key));
  entry.fpr = with_bits(textbook);
  if (!stated_bits) {
    // The textbook's own rounding of k costs a fraction of a percent. Anything more is paid in
    // bits.
    const double aim = fpr / hash.weakness;
    if (entry.fpr > 1.01 * aim) {
      if (with_bits(hash.most_bits) > aim || keys / hash.hash_values > 0.9 * aim) {
        refuse(phrase("a rate of {}", fpr));
      }
      with_bits(1 +
                last_where(textbook, hash.most_bits, [&](u64 m) { return with_bits(m) > aim; }));
    }
    entry.fpr = fpr;
  }
  if (hash.blocked) {
    if (std::bit_ceil(entry.cells) > hash.most_bits) refuse(phrase("{} bits", entry.cells));
    const double rate = with_bits(std::bit_ceil(entry.cells));
    if (stated_bits) entry.fpr = rate;
  }
  entry.limit = sizing.keys;
  return entry;
}

}  // namespace bitsieve
