#include "input/wrong_rule.h"

#include <algorithm>

#include "keys/address.h"
#include "keys/ascii.h"
#include "keys/digest.h"
#include "keys/integer.h"

namespace bitsieve {
namespace {

// A line that needs another key rule has one of these.
constexpr std::string_view kRuleMarks = "/-:";

// Why a line would never match as text, or null.
Fault wrong_rule(std::string_view line) {
  size_t mark = 0;
  while (mark < line.size() && (line[mark] | 0x20) >= '0' && (line[mark] | 0x20) <= 'f' &&
         line[mark] != ':')
    ++mark;
  if (mark == line.size()) return nullptr;
  u64 count = 0;
  if (mark >= kShortestDigest && line[mark] == ':' &&
      line.find_first_not_of("0123456789abcdefABCDEF") == mark &&
      parse_short_decimal(line.substr(mark + 1), count)) {
    return "is a digest with a count and would never match as text; build with <key hex>";
  }
  // An address has a dot or a colon within its first five characters.
  if (mark > 4 || (line[mark] != '.' && line[mark] != ':')) return nullptr;
  Interval values;
  const bool range = line.find_first_of("/-") < line.find_first_of("#;") &&
                     parse_addresses(line, values) == nullptr;
  return range ? "is an address range and would never match as text; build with <key ip>" : nullptr;
}

}  // namespace

void look_for_wrong_rule(const KeyList& list, const Reject& reject) {
  static constexpr auto kNumeric = [] {
    std::array<u8, 256> table{};
    for (const char c : std::string_view("0123456789abcdefABCDEF.:/")) table[c] = 1;
    return table;
  }();
  const KeyView& keys = list.view();
  for (size_t i = 0; i < keys.size; ++i) {
    const std::string_view key = keys.bytes[i];
    if (key.size() < 4) continue;
    const auto numeric = [&](size_t at) { return kNumeric[static_cast<u8>(key[at])]; };
    if ((numeric(0) & numeric(1) & numeric(2) & numeric(3)) == 0) continue;
    if (const Fault fault = wrong_rule(key)) return reject(list.item_of(i), fault);
  }
}

void look_for_wrong_rule(const Batch& batch) {
  if (batch.is_one_to_one()) {
    const std::string_view text(batch.record(0).begin(), batch.record(batch.records() - 1).end());
    if (std::ranges::none_of(kRuleMarks, [&](char mark) { return text.find(mark) != kNowhere; }))
      return;
  }
  look_for_wrong_rule(batch.keys(),
                      [&](size_t item, Fault fault) { batch.reject(item, fault, true); });
}

}  // namespace bitsieve
