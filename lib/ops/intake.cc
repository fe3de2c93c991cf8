#include "ops/intake.h"

#include <algorithm>

#include "base/message.h"
#include "keys/address.h"
#include "keys/integer.h"

namespace bitsieve {
namespace {

// A line that needs another key rule has one of these.
constexpr std::string_view kRuleMarks = "/-:";

// Why a line would never match as text, or null.
Fault wrong_rule(std::string_view line) {
  constexpr size_t kShortestDigest = 32;
  size_t mark = 0;
  while (mark < line.size() && (line[mark] | 0x20) >= '0' && (line[mark] | 0x20) <= 'f' &&
         line[mark] != ':')
    ++mark;
  if (mark == line.size()) return nullptr;
  u64 count = 0;
  if (mark >= kShortestDigest && line[mark] == ':' &&
      line.find_first_not_of("0123456789abcdefABCDEF") == mark &&
      parse_short_decimal(line.substr(mark + 1), count)) {
    return "is a digest with a count and would never match as text; use --key hex";
  }
  // An address has a dot or a colon within its first five characters.
  if (mark > 4 || (line[mark] != '.' && line[mark] != ':')) return nullptr;
  Interval values;
  const bool range = line.find_first_of("/-") < line.find_first_of("#;") &&
                     parse_addresses(line, values) == nullptr;
  return range ? "is an address range and would never match as text; use --key ip" : nullptr;
}

std::string item_text(const Design& design, const KeyList& list, size_t item) {
  for (const RangeKey& range : list.ranges()) {
    if (range.item == item) return interval_text(design.rule, range.values);
  }
  const auto skipped =
      std::ranges::count_if(list.skips(), [&](const Skip& skip) { return skip.item < item; });
  return key_text(design.rule, list.view(), item - skipped);
}

}  // namespace

KeyList& own_key_list(const Design& design, bool take_ranges) {
  thread_local KeyList list;
  list.use(design, take_ranges);
  return list;
}

DigestList& own_digest_list() {
  thread_local DigestList list;
  return list;
}

void feed_keys(const Design& design, const Keys& keys, unsigned threads, const TakeKeys& take) {
  const auto feed = [&](unsigned thread, size_t from, size_t to) {
    KeyList& list = own_key_list(design, is_exact(design.kind));
    const Reject reject = [&](size_t item, Fault fault) {
      fail(ErrorCode::bad_key, "the key ", item_text(design, list, item), " ", fault);
    };
    for (size_t at = from; at < to; at += kBatchKeys) {
      list.take(keys.slice(at, std::min(kBatchKeys, to - at)), true);
      take(thread, list, reject);
    }
  };
  if (threads == 1 || keys.size() <= kKeysPerJob) return feed(0, 0, keys.size());
  run_jobs(threads, ceil_div(keys.size(), kKeysPerJob), [&](const Job& job) {
    feed(job.thread, job.number * kKeysPerJob,
         std::min(keys.size(), (job.number + 1) * kKeysPerJob));
  });
}

std::function<void(const Job&, const Batch&)> feed_batches(const TakeKeys& take) {
  return [&take](const Job& job, const Batch& batch) {
    take(job.thread, batch.keys(),
         [&batch](size_t item, Fault fault) { batch.reject(item, fault); });
  };
}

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
  const std::string_view text(batch.record(0).begin(), batch.record(batch.records() - 1).end());
  if (std::ranges::none_of(kRuleMarks,
                           [&](char mark) { return text.find(mark) != std::string_view::npos; }))
    return;
  look_for_wrong_rule(batch.keys(),
                      [&](size_t item, Fault fault) { batch.reject(item, fault, true); });
}

Keys sole_key(const Design& design, const Key& key) {
  if (key.is_text() && (!is_tight(key.text()) || design.rule == KeyRule::ip))
    own_key_list(design, true).take(key.batch(), false);
  return key.batch();
}

std::string range_text(const Design& design, Key first, Key last) {
  if (!is_exact(design.kind))
    fail(ErrorCode::invalid_argument, "only the exact kinds take a range of keys");
  const auto end_text = [&](const Key& key) {
    KeyList list(design);
    list.take(key.batch(), false);
    return value_text(design.rule, list.view().value(0));
  };
  return concat(end_text(first), "..", end_text(last));
}

}  // namespace bitsieve
