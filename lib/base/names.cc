#include "base/names.h"

#include <bitsieve/info.h>
#include <bitsieve/merge.h>
#include <bitsieve/types.h>

#include <algorithm>
#include <array>

namespace bitsieve {
namespace {

constexpr auto kKinds = std::to_array<Named<Kind>>({
    {Kind::bloom, "bloom"},
    {Kind::classic, "classic"},
    {Kind::counting, "counting"},
    {Kind::bitmap, "bitmap"},
    {Kind::tally, "tally"},
    {Kind::ranges, "ranges"},
});

constexpr auto kRules = std::to_array<Named<KeyRule>>({
    {KeyRule::text, "text"},
    {KeyRule::bytes, "bytes"},
    {KeyRule::fold, "fold"},
    {KeyRule::integer, "int"},
    {KeyRule::ip, "ip"},
    {KeyRule::hex, "hex"},
});

constexpr auto kHashes = std::to_array<Named<Hash>>({
    {Hash::xxh3, "xxh3"},
    {Hash::bkdr_sdbm_rs, "bkdr-sdbm-rs"},
    {Hash::leveldb, "leveldb"},
    {Hash::guava64, "guava"},
    {Hash::guava32, "guava32"},
    {Hash::dcso, "dcso"},
    {Hash::parquet, "parquet"},
});

constexpr auto kFunnels = std::to_array<Named<Funnel>>({
    {Funnel::utf8, "utf8"},
    {Funnel::utf16, "utf16"},
    {Funnel::bytes, "bytes"},
    {Funnel::int32, "int"},
    {Funnel::int64, "long"},
});

constexpr auto kStates = std::to_array<Named<State>>({
    {State::sealed, "sealed"},
    {State::writing, "writing"},
    {State::unclean, "unclean"},
});

constexpr auto kAccuracies = std::to_array<Named<Accuracy>>({
    {Accuracy::exact, "exact"},
    {Accuracy::estimate, "estimate"},
    {Accuracy::upper_bound, "upper bound"},
});

constexpr auto kMergeOps = std::to_array<Named<MergeOp>>({
    {MergeOp::unite, "union"},
    {MergeOp::intersect, "intersect"},
    {MergeOp::subtract, "subtract"},
    {MergeOp::exclusive_or, "xor"},
});

template <class Enum, size_t kSize>
std::vector<Enum> values_in(const std::array<Named<Enum>, kSize>& table) {
  std::vector<Enum> values(kSize);
  std::ranges::transform(table, values.begin(), &Named<Enum>::value);
  return values;
}

}  // namespace

std::string to_string(Kind kind) {
  return name_in(kKinds, kind);
}
std::string to_string(KeyRule rule) {
  return name_in(kRules, rule);
}
std::string to_string(Funnel funnel) {
  return name_in(kFunnels, funnel);
}
std::string to_string(State state) {
  return name_in(kStates, state);
}
std::string to_string(Accuracy accuracy) {
  return name_in(kAccuracies, accuracy);
}
std::string to_string(Hash hash) {
  if (hash >= Hash::first_custom) return concat("custom-", static_cast<unsigned>(hash));
  return hash == Hash::none ? "none" : name_in(kHashes, hash);
}

std::vector<Kind> kinds() {
  return values_in(kKinds);
}
std::vector<KeyRule> key_rules() {
  return values_in(kRules);
}

Kind parse_kind(std::string_view name) {
  return value_in(kKinds, name, "kind");
}
KeyRule parse_key_rule(std::string_view name) {
  return value_in(kRules, name, "key rule");
}
Hash parse_hash(std::string_view name) {
  return value_in(kHashes, name, "hash");
}
Funnel parse_funnel(std::string_view name) {
  return value_in(kFunnels, name, "funnel");
}
MergeOp parse_merge_op(std::string_view name) {
  return value_in(kMergeOps, name, "operation");
}

const char* version() {
  return BITSIEVE_VERSION;
}

}  // namespace bitsieve
