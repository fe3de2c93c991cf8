// Merges of the approximate kinds.
#include <algorithm>
#include <cmath>
#include <map>

#include "cells/combine.h"
#include "hash/mix.h"
#include "kinds/hashed/hashed_kind.h"

namespace bitsieve {
namespace {

// Side by side, filters' rates add up. Beyond this many times the largest that any was built with,
// the user must agree.
constexpr double kSurprisingRate = 10;

// Segments that become one segment of the output.
struct Group {
  std::vector<const Segment*> segments;
  SegmentEntry entry;
  u64 keys = 0;       // Their sum.
  double target = 0;  // Its part of the output's target rate.
  Accuracy accuracy = Accuracy::exact;
};

Group group_of(const Store& store, const Segment& segment) {
  double shares = 0;
  for (const Segment* each : store.segments()) shares += each->entry().fpr;
  Accuracy accuracy = store.header().accuracy;
  if (accuracy == Accuracy::exact && (store.word(Word::notes) & kNoteChanged) != 0)
    accuracy = Accuracy::estimate;
  const double part = store.segments().size() == 1 ? 1 : segment.entry().fpr / shares;
  return {{&segment}, segment.entry(), segment.keys(), store.header().fpr * part, accuracy};
}

// The stricter of the two rates goes on.
void absorb(Group& group, const Group& other) {
  group.segments.insert(group.segments.end(), other.segments.begin(), other.segments.end());
  group.keys += other.keys;
  group.accuracy = Accuracy::estimate;
  if (other.entry.fpr < group.entry.fpr) {
    group.entry = other.entry;
    group.target = other.target;
  }
}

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

class FilterMerge {
 public:
  FilterMerge(const HashedKind& kind, Output& output, const Stores& inputs,
              const MergeOptions& options)
      : kind_(kind),
        output_(output),
        inputs_(inputs),
        options_(options),

        scheme_(inputs.front()->scheme()) {
    output.contents.header = {kind.id, scheme_};
  }

  void unite() {
    const bool side_by_side = kind_.has_many_segments();
    bool alike = true;
    for (const auto& input : inputs_) {
      if (!side_by_side || input->scheme() != scheme_)
        require_alike(*inputs_.front(), *input, "merge");
      alike = alike && unlikeness(*inputs_.front(), *input) == nullptr;
    }
    const std::vector<Group> groups = distinct_segments();
    if (alike) {
      Group all = groups.front();
      for (const Group& group : std::span(groups).subspan(1)) absorb(all, group);
      const bool shards = std::ranges::all_of(inputs_, [](const auto& input) {
        return input->header().shard || input->segments().front()->keys() == 0;
      });
      output_.contents.header.shard = shards && groups.front().keys != 0;
      const std::optional<double> excess = write_one(all, MergeOp::unite);
      if (!excess) return;
      if (shards || !side_by_side) {
        fail(ErrorCode::full,
             "together the inputs hold about {} keys and would have a rate of {}, above their "
             "target of {}; build them <like> a plan with a larger <capacity>",
             output_.contents.key_counts.back(), *excess, all.target);
      }
      output_.restart();
    }
    write_side_by_side(pack(groups));
  }

  void narrow() {
    Group all = group_of(*inputs_.front(), *inputs_.front()->segments().front());
    u64 keys = all.keys;
    for (const auto& input : std::span(inputs_).subspan(1)) {
      require_alike(*inputs_.front(), *input,
                    options_.op == MergeOp::intersect ? "intersect" : "subtract");
      const Group other = group_of(*input, *input->segments().front());
      all.segments.push_back(other.segments.front());
      all.accuracy = Accuracy::estimate;
      if (options_.op != MergeOp::intersect) continue;
      // A key of one input alone passes at the other's rate, so the looser one is the result's.
      all.target = std::max(all.target, other.target);
      keys = std::min(keys,
                      kind_.compare(*inputs_.front(), *input, output_.budget(), false).both.value);
    }
    write_one(all, options_.op);
    // Bits that the inputs share by chance stay set. They are no keys, but they take up room.
    u64& count = output_.contents.key_counts.back();
    if (options_.op != MergeOp::intersect || keys >= count || kind_.facts.counts_repeats) return;
    u64& limit = output_.contents.segments.back().limit;
    limit -= std::min(limit, count - keys);
    count = keys;
  }

 private:
  // Without those that are empty or, unless repeats count, the same as an earlier one.
  std::vector<Group> distinct_segments() const {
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
    for (const auto& input : inputs_) {
      for (const Segment* segment : input->segments()) {
        if (is_blank(*segment) || (!kind_.facts.counts_repeats && repeats(segment))) continue;
        groups.push_back(group_of(*input, *segment));
      }
    }
    if (groups.empty())
      groups.push_back(group_of(*inputs_.front(), *inputs_.front()->segments().front()));
    return groups;
  }

  // Puts together segments of one size whose counts show that they fit in one.
  static std::vector<Group> pack(const std::vector<Group>& groups) {
    std::vector<Group> packed;
    for (const Group& group : groups) {
      const auto home = std::ranges::find_if(packed, [&](const Group& other) {
        return same_cells(other.entry, group.entry) && other.accuracy != Accuracy::estimate &&
               group.accuracy != Accuracy::estimate &&
               other.keys + group.keys <= std::min(other.entry.capacity, group.entry.capacity);
      });
      if (home == packed.end()) {
        packed.push_back(group);
        if (packed.size() > kMaxSegments) {
          fail(ErrorCode::refused,
               "these filters would make more than the {} segments that a file holds; build them "
               "<like> one plan, or build one filter from all the keys",
               kMaxSegments);
        }
      } else {
        absorb(*home, group);
        home->accuracy = Accuracy::upper_bound;
      }
    }
    return packed;
  }

  void set_target(double target) {
    if (options_.fpr && target > *options_.fpr * (1 + 1e-9)) {
      fail(ErrorCode::refused,
           "the merged filter's rate would be up to {}, above <fpr {}>; build the inputs at a "
           "lower rate, or <like> one plan, or build one filter from all the keys",
           target, *options_.fpr);
    }
    output_.contents.header.fpr = target;
  }

  // Returns its rate.
  double write_group(const Group& group, MergeOp op) {
    std::vector<PageFeed> feeds;
    for (const Segment* segment : group.segments) {
      feeds.emplace_back([segment](u64 first, u64 count, const Segment::TakePage& take) {
        segment->scan(first, count, take);
      });
    }
    SegmentWriter writer = output_.begin_segment(
        group.entry, group.keys * layout_of(*group.segments.front()).spots_per_key());
    combine_pages(writer, op, feeds);
    const u64 estimate = std::llround(estimate_keys(group.entry, writer.census().occupied));
    const u64 keys = feeds.size() == 1 ? group.keys : estimate;
    output_.end_segment(writer, keys);
    return kind_.present_rate(scheme_, group.entry, writer.sums(), writer.census().occupied);
  }

  // Returns the rate if it is too high.
  std::optional<double> write_one(const Group& group, MergeOp op) {
    set_target(group.target);
    output_.contents.header.accuracy = group.accuracy;
    const double rate = write_group(group, op);
    if (group.segments.size() == 1 || op != MergeOp::unite ||
        rate <= group.entry.fpr * kind_.rate_slack(group.entry)) {
      return std::nullopt;
    }
    const bool counted = std::ranges::none_of(inputs_, [](const auto& input) {
      return input->word(Word::notes) != 0 || input->header().accuracy == Accuracy::estimate;
    });
    if (counted && group.keys <= group.entry.capacity) return std::nullopt;
    if (kind_.has_many_segments() || !options_.fpr || rate > *options_.fpr) return rate;
    output_.contents.header.fpr = output_.contents.segments.back().fpr = rate;
    return std::nullopt;
  }

  void write_side_by_side(const std::vector<Group>& groups) {
    double target = 0;
    double largest = 0;
    u64 bytes = 0;
    for (const Group& group : groups) {
      target += group.target;
      bytes += std::min(group.entry.bytes(), group.keys * kPageBytes);
    }
    double& built = output_.contents.header.built_fpr;
    for (const auto& input : inputs_) {
      const Header& header = input->header();
      largest = std::max(largest, header.fpr);
      built = std::max(built, header.built_fpr != 0 ? header.built_fpr : header.fpr);
    }
    // The parts of one input's target add up to it only nearly.
    if (std::abs(target / largest - 1) < 1e-9) target = largest;
    const bool surprising = target > largest && target > kSurprisingRate * built * (1 + 1e-9);
    if (target > kMaxFpr || (!options_.fpr && surprising)) {
      fail(ErrorCode::refused,
           "side by side, these filters would have a rate of up to {}; accept that with <fpr>, or "
           "build them <like> one plan",
           target);
    }
    set_target(target);
    output_.require_space(bytes);
    const auto whole = std::ranges::find_if(inputs_, [&](const auto& input) {
      return std::ranges::equal(input->segments(), groups,
                                [](const Segment* segment, const Group& group) {
                                  return group.segments == std::vector{segment};
                                });
    });
    Accuracy& accuracy = output_.contents.header.accuracy;
    accuracy = whole != inputs_.end() ? groups.front().accuracy : Accuracy::upper_bound;
    for (const Group& group : groups) {
      write_group(group, MergeOp::unite);
      output_.contents.key_counts.back() = group.keys;
      if (group.accuracy == Accuracy::estimate) accuracy = Accuracy::estimate;
    }
  }

  const HashedKind& kind_;
  Output& output_;
  const Stores& inputs_;
  const MergeOptions& options_;
  KeyScheme scheme_;
};

}  // namespace

void HashedKind::merge(Output& output, const Stores& inputs, const MergeOptions& options) const {
  if (options.op == MergeOp::exclusive_or ||
      (options.op == MergeOp::subtract && !facts.counts_repeats))
    refuse(inputs.front()->name(), Ability::subtract);
  FilterMerge merge(*this, output, inputs, options);
  if (options.op == MergeOp::unite || inputs.size() == 1) return merge.unite();
  if (options.op == MergeOp::subtract && (output.contents.notes & kNoteInterrupted) != 0) {
    fail(ErrorCode::refused,
         "a change of one of these filters stopped half way, so its counters cannot be trusted to "
         "subtract; build it again");
  }
  merge.narrow();
}

}  // namespace bitsieve
