// The members of an exact set, in order.
#include <bitsieve/exact.h>

#include "base/pipeline.h"
#include "keys/address.h"
#include "keys/integer.h"
#include "keys/value_text.h"
#include "kinds/kind.h"
#include "lookup/filter.h"
#include "sets/algebra.h"

namespace bitsieve {
namespace {

constexpr u64 kMembersPerJob = 32 * kKiB;
// As many as the widest bitmap has.
constexpr u128 kMostListed = u128{1} << 40;

std::unique_ptr<IntervalSource> members_of(const Store& store, const Times& times) {
  const unsigned counts = (times.once ? 2U : 0) | (times.twice ? 4U : 0) | (times.many ? 8U : 0);
  auto members = ops_of(store).members(store, counts, false);
  if (!store.kind().facts.counts_repeats && !(times.once && times.twice && times.many))
    ops_of(store).refuse(store.name(), Ability::count);
  return members;
}

// The digits of 0000 to 9999.
constexpr auto kEndings = [] {
  std::array<u32, 10'000> digits{};
  for (u32 n = 0; n < digits.size(); ++n)
    digits[n] = 0x30303030 | n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
  return digits;
}();

class Lines {
 public:
  Lines(KeyRule rule, char terminator) : format_(formatter(rule)), terminator_(terminator) {}

  void make_room(u64 members) { buffer_.reserve(size_ + members * kLongestAddress); }
  // Values come in order, so most integers differ from the one before only in their last digits.
  void put(u128 value) {
    char* const out = buffer_.data<char>() + size_;
    const auto step = static_cast<u64>(value - stem_value_);
    size_t length = stem_length_;
    if (length != 0 && step < kEndings.size() && high_half(value - stem_value_) == 0) {
      std::memcpy(out, stem_.data(), stem_.size());
      store(out + length - 4, kEndings[step]);
    } else {
      length = format_(value, out) - out;
      if (format_ == format_integer && value >= kIntegerZero + kEndings.size()) {
        std::memcpy(stem_.data(), out, stem_.size());
        stem_value_ = value - static_cast<u64>(value) % kEndings.size();
        stem_length_ = length;
      }
    }
    out[length] = terminator_;
    size_ += length + 1;
  }
  size_t size() const { return size_; }
  void flush(const Sink& out) {
    if (size_ != 0) out({buffer_.data<char>(), std::exchange(size_, 0)});
  }

 private:
  FormatValue format_;
  char terminator_;
  Buffer buffer_;
  size_t size_ = 0;
  std::array<char, 32> stem_{};
  u128 stem_value_ = 0;
  size_t stem_length_ = 0;
};

void list_pages(const Store& store, const BitPages& members, char terminator, const Sink& out) {
  const auto [first, end] = members.pages();
  struct alignas(kLineBytes) Slot {
    Lines lines;
    u64 first = 0;
    u64 pages = 0;
  };
  const Budget& budget = store.budget();
  std::vector<Slot> slots;
  while (slots.size() < slots_for(budget.threads))
    slots.push_back({{store.scheme().rule, terminator}});
  u64 next = first;
  const auto claim = [&, end = end](const Job& job) {
    Slot& slot = slots[job.slot];
    slot.first = next;
    for (u64 most = 0; next < end && most < kMembersPerJob && next - slot.first < 64 * kWindowPages;
         ++next) {
      const u64 more = members.most_members(next);
      most += more == 0 ? 0 : more + kMembersPerJob / kWindowPages;
    }
    slot.pages = next - slot.first;
    return slot.pages != 0;
  };
  const auto work = [&](const Job& job) {
    Slot& slot = slots[job.slot];
    slot.lines.make_room(kMembersPerJob + kPageBits);
    members.scan(slot.first, slot.pages, false, [&](u64 number, const u8* page) {
      slot.lines.make_room(kPageBits);
      constexpr size_t kWords = 64;
      std::array<u32, 64 * kWords + 4> places;
      for (u64 w = 0; w < kPageWords; w += kWords) {
        const size_t count =
            kernels().find_bits({reinterpret_cast<const u64*>(page) + w, kWords}, places.data());
        for (size_t i = 0; i < count; ++i)
          slot.lines.put(u128{number} * kPageBits + 64 * w + places[i]);
      }
    });
  };
  run_pipeline(budget.threads, {claim, work, [&, first = first, end = end](const Job& job) {
                                  slots[job.slot].lines.flush(out);
                                  budget.report("listing",
                                                (slots[job.slot].first - first) * kPageBytes,
                                                (end - first) * kPageBytes);
                                }});
}

void list_intervals(const Store& store, IntervalSource& members, char terminator, const Sink& out) {
  if (!store.segments().empty() && store.header().last_rank >= kMostListed) {
    fail(ErrorCode::refused, store.name(),
         "has more than 2^40 members; <ranges> lists them as ranges");
  }
  Lines lines(store.scheme().rule, terminator);
  lines.make_room(kMembersPerJob);
  each_run(members, [&](const Interval& run) {
    for (u128 value = run.first;; ++value) {
      lines.put(value);
      if (lines.size() > 8 * kMembersPerJob) lines.flush(out);
      if (value == run.last) break;
    }
  });
  lines.flush(out);
}

void list_runs(const Store& store, IntervalSource& members, char terminator, const Sink& out) {
  const KeyRule rule = store.scheme().rule;
  std::string text;
  const auto flush = [&] {
    std::ranges::replace(text, '\n', terminator);
    if (!text.empty()) out(text);
    text.clear();
  };
  each_run(members, [&](const Interval& run) {
    if (rule == KeyRule::ip) {
      append_blocks(run, text);
    } else {
      (text += run.first == run.last ? value_text(rule, run.first) : interval_text(rule, run)) +=
          '\n';
    }
    if (text.size() > 8 * kMembersPerJob) flush();
  });
  flush();
}

}  // namespace

Times parse_times(std::string_view text) {
  const auto rank = [text](std::string_view word) {
    if (word == "1" || word == "2") return word[0] - '0';
    if (word == "many") return 3;
    fail(ErrorCode::invalid_argument, "<times> takes 1, 2, many, 1-2 or 2-many, not {}",
         quote(text));
  };
  const size_t dash = text.find('-');
  const int least = rank(text.substr(0, dash));
  const int most = dash == std::string_view::npos ? least : rank(text.substr(dash + 1));
  if (least > most) rank("");
  return {least == 1, least <= 2 && most >= 2, most == 3};
}

void list(const Filter& set, const ListOptions& options, const Sink& out) {
  const auto store = FilterAccess::store(set);
  const auto members = members_of(*store, options.times);
  const Scan scan(*store);
  if (options.ranges) return list_runs(*store, *members, options.terminator, out);
  if (const BitPages* pages = members->bit_pages())
    return list_pages(*store, *pages, options.terminator, out);
  list_intervals(*store, *members, options.terminator, out);
}

class RunReader::Impl {
 public:
  Impl(const Filter& set, const Times& times)
      : store(FilterAccess::store(set)), members(members_of(*store, times)) {}

  std::shared_ptr<const Store> store;
  std::unique_ptr<IntervalSource> members;
  Scan scan{*store};
  Interval next;
  bool has_next = members->next(next);
};

RunReader::RunReader(const Filter& set, Times times) : impl_(std::make_unique<Impl>(set, times)) {}
RunReader::RunReader(RunReader&& other) noexcept = default;
RunReader& RunReader::operator=(RunReader&& other) noexcept = default;
RunReader::~RunReader() = default;

bool RunReader::next(Value& first, Value& last) {
  Impl& own = *impl_;
  if (!own.has_next) return false;
  Interval run = own.next;
  while ((own.has_next = own.members->next(own.next)) && own.next.first == run.last + 1)
    run.last = own.next.last;
  const u128 zero = own.store->scheme().rule == KeyRule::integer ? kIntegerZero : 0;
  first = {high_half(run.first - zero), static_cast<u64>(run.first)};
  last = {high_half(run.last - zero), static_cast<u64>(run.last)};
  return true;
}

void for_each_run(const Filter& set, const std::function<bool(Value, Value)>& visit, Times times) {
  RunReader runs(set, times);
  for (Value first, last; runs.next(first, last) && visit(first, last);) continue;
}

}  // namespace bitsieve
