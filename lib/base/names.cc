#include "base/names.h"

#include <bitsieve/info.h>
#include <bitsieve/input.h>
#include <bitsieve/merge.h>
#include <bitsieve/types.h>

#include <array>

namespace bitsieve {
namespace {

constexpr auto kRules = std::to_array<Named<KeyRule>>({
    {KeyRule::text, "text"},
    {KeyRule::bytes, "bytes"},
    {KeyRule::fold, "fold"},
    {KeyRule::integer, "int"},
    {KeyRule::ip, "ip"},
    {KeyRule::hex, "hex"},
    {KeyRule::domain, "domain"},
    {KeyRule::host, "host"},
    {KeyRule::email, "email"},
    {KeyRule::uuid, "uuid"},
});

constexpr auto kFunnels = std::to_array<Named<Funnel>>({
    {Funnel::utf8, "utf8"},
    {Funnel::utf16, "utf16"},
    {Funnel::bytes, "bytes"},
    {Funnel::int32, "int"},
    {Funnel::int64, "long"},
});

constexpr auto kQuotes = std::to_array<Named<Quotes>>({
    {Quotes::csv, "csv"},
    {Quotes::backslash, "backslash"},
    {Quotes::none, "none"},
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

}  // namespace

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
std::vector<KeyRule> key_rules() {
  return values_in(kRules);
}

KeyRule parse_key_rule(std::string_view name) {
  return value_in(kRules, name, "key rule");
}
Funnel parse_funnel(std::string_view name) {
  return value_in(kFunnels, name, "funnel");
}
Quotes parse_quotes(std::string_view name) {
  return value_in(kQuotes, name, "way of quoting");
}
MergeOp parse_merge_op(std::string_view name) {
  return value_in(kMergeOps, name, "operation");
}

const char* version() {
  return BITSIEVE_VERSION;
}

}  // namespace bitsieve
