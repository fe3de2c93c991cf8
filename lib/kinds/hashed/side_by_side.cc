#include "kinds/hashed/side_by_side.h"

#include <cmath>
#include <map>

#include "kinds/hashed/hashed_kind.h"
#include "kinds/table.h"

namespace bitsieve {
namespace {

// Side by side, filters' rates add up. Beyond this many times the largest that any was built with,
// the user must agree.
constexpr double kSurprisingRate = 10;

// Whether the test holds for every page. It stops at the first that fails.
template <class Test>
bool all_pages(const Segment& segment, Test test) {
  u64 number = 0;
  for (; number < segment.pages() && test(number); ++number) {
    if ((number + 1) % kWindowPages == 0) segment.release_all();
  }
  segment.release_all();
  return number == segment.pages();
}

bool is_blank(const Segment& segment) {
  return segment.keys() == 0 &&
         all_pages(segment, [&](u64 number) { return segment.is_empty(number); });
}

bool identical(const Segment& a, const Segment& b) {
  if (!same_cells(a.entry(), b.entry()) || a.keys() != b.keys()) return false;
  const bool same = all_pages(b, [&](u64 number) {
    if ((number + 1) % kWindowPages == 0) a.release_all();
    if (a.page_entry(number) != b.page_entry(number)) return false;
    if (a.is_empty(number)) return true;
    b.examine(number);
    return std::memcmp(a.page(number), b.page(number), kPageBytes) == 0;
  });
  a.release_all();
  return same;
}

// Equal for identical segments, and nearly always different for others.
u64 fingerprint(const Segment& segment) {
  u64 digest = segment.keys();
  segment.each_entry([&](u64, PageEntry entry) { digest = mix(digest ^ entry.stored()); });
  return digest;
}

const char* one_filter(const Output& output) {
  return find_kind(output.contents.header.kind)->facts.in_place
             ? "build them <like> one plan, or build one filter from all the keys"
             : "build one filter from all the keys";
}

}  // namespace

Group group_of(const Store& store, const Segment& segment) {
  double shares = 0;
  for (const Segment* each : store.segments()) shares += each->entry().fpr;
  Accuracy accuracy = store.header().accuracy;
  if (accuracy == Accuracy::exact && (store.word(Word::notes) & kNoteChanged) != 0)
    accuracy = Accuracy::estimate;
  const double part = store.segments().size() == 1 ? 1 : segment.entry().fpr / shares;
  return {{&segment}, segment.entry(), segment.keys(), store.header().fpr * part, accuracy};
}

std::vector<Group> distinct_segments(const Stores& inputs) {
  std::vector<Group> groups;
  std::multimap<u64, const Segment*> seen;
  const auto repeats = [&](const Segment* segment) {
    const u64 digest = fingerprint(*segment);
    const auto [from, to] = seen.equal_range(digest);
    if (std::any_of(from, to,
                    [&](const auto& other) { return identical(*other.second, *segment); }))
      return true;
    seen.emplace(digest, segment);
    return false;
  };
  for (const auto& input : inputs) {
    for (const Segment* segment : input->segments()) {
      if (is_blank(*segment) || (!input->kind().facts.counts_repeats && repeats(segment))) continue;
      groups.push_back(group_of(*input, *segment));
    }
  }
  if (groups.empty())
    groups.push_back(group_of(*inputs.front(), *inputs.front()->segments().front()));
  return groups;
}

void set_target(Output& output, const MergeOptions& options, double target) {
  if (options.fpr && stated(output, target) > *options.fpr * (1 + 1e-9)) {
    fail(ErrorCode::refused,
         "the merged filter's rate would be up to {}, above <fpr {}>; build the inputs at a lower "
         "rate, or {}",
         stated(output, target), *options.fpr, one_filter(output));
  }
  output.contents.header.fpr = target;
}

void write_side_by_side(Output& output, const Stores& inputs, const MergeOptions& options,
                        const std::vector<Group>& groups,
                        const std::function<void(const Group&)>& write) {
  if (groups.size() > kMaxSegments)
    fail(ErrorCode::refused,
         "these filters would make more than the {} segments that a file holds; {}", kMaxSegments,
         one_filter(output));
  double target = 0;
  double largest = 0;
  u64 bytes = 0;
  for (const Group& group : groups) {
    target += group.target;
    bytes += std::min(group.entry.bytes(), group.keys * kPageBytes);
  }
  double& built = output.contents.header.built_fpr;
  for (const auto& input : inputs) {
    const Header& header = input->header();
    largest = std::max(largest, header.fpr);
    built = std::max(built, header.built_fpr != 0 ? header.built_fpr : header.fpr);
  }
  // The parts of one input's target add up to it only nearly.
  if (std::abs(target / largest - 1) < 1e-9) target = largest;
  const bool surprising = target > largest && target > kSurprisingRate * built * (1 + 1e-9);
  if (stated(output, target) > kMaxFpr || (!options.fpr && surprising)) {
    fail(ErrorCode::refused,
         "side by side, these filters would have a rate of up to {}; accept that with <fpr>, or {}",
         stated(output, target), one_filter(output));
  }
  set_target(output, options, target);
  output.require_space(bytes);
  const auto whole = std::ranges::find_if(inputs, [&](const auto& input) {
    return std::ranges::equal(input->segments(), groups,
                              [](const Segment* segment, const Group& group) {
                                return group.segments == std::vector{segment};
                              });
  });
  Accuracy& accuracy = output.contents.header.accuracy;
  accuracy = whole != inputs.end() ? groups.front().accuracy : Accuracy::upper_bound;
  for (const Group& group : groups) {
    write(group);
    output.contents.key_counts.back() = group.keys;
    if (group.accuracy == Accuracy::estimate) accuracy = Accuracy::estimate;
  }
}

}  // namespace bitsieve
