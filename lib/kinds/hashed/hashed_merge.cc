// Merges of the approximate kinds.
#include <algorithm>
#include <cmath>

#include "cells/combine.h"
#include "hash/mix.h"
#include "kinds/hashed/hashed_kind.h"
#include "kinds/hashed/side_by_side.h"

namespace bitsieve {
namespace {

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
    const std::vector<Group> groups = distinct_segments(inputs_);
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
             output_.contents.key_counts.back(), stated(output_, *excess),
             stated(output_, all.target));
      }
      output_.restart();
    }
    write_side_by_side(output_, inputs_, options_, pack(groups),
                       [&](const Group& group) { write_group(group, MergeOp::unite); });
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
        if (packed.size() > kMaxSegments) break;
      } else {
        absorb(*home, group);
        home->accuracy = Accuracy::upper_bound;
      }
    }
    return packed;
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
    set_target(output_, options_, group.target);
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
    if (kind_.has_many_segments() || !options_.fpr || stated(output_, rate) > *options_.fpr)
      return rate;
    output_.contents.header.fpr = output_.contents.segments.back().fpr = rate;
    return std::nullopt;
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
