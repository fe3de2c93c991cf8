#include "sets/algebra.h"

#include <array>
#include <deque>
#include <utility>

namespace bitsieve {
namespace {

// Cuts two sets into the stretches in which neither enters or leaves an interval.
class Sweep {
 public:
  // `wanted` has a bit for each value of `holders` below. Other stretches may be skipped.
  Sweep(IntervalSource& a, IntervalSource& b, unsigned wanted = 0b1110)
      : a_{a, (wanted & 0b0010) != 0}, b_{b, (wanted & 0b0100) != 0} {}

  // Calls `visit(stretch, holders)` in order, until that returns false. Bit 0 of `holders` stands
  // for the first set, and bit 1 for the second.
  template <class Visit>
  void run(Visit visit) {
    for (bool go_on = true;
         go_on && (a_.more ? b_.more || a_.counts_alone : b_.more && b_.counts_alone);) {
      if (a_.more && b_.more && a_.now.first == b_.now.first) {
        const u128 last = std::min(a_.now.last, b_.now.last);
        b_.take(last);
        go_on = visit(a_.take(last), 3);
      } else if (!b_.more || (a_.more && a_.now.first < b_.now.first)) {
        go_on = visit(a_.take_before(b_), 1);
      } else {
        go_on = visit(b_.take_before(a_), 2);
      }
    }
  }

 private:
  struct Side {
    IntervalSource& source;
    bool counts_alone;
    Interval now = {};  // What is left of it.
    bool more = source.next(now);

    Interval take(u128 last) {
      const Interval taken{std::exchange(now.first, last + 1), last};
      if (last == now.last) more = source.next(now);
      return taken;
    }
    Interval take_before(const Side& other) {
      if (!counts_alone && now.last < other.now.first) source.skip_to(other.now.first);
      return take(other.more ? std::min(now.last, other.now.first - 1) : now.last);
    }
  };

  Side a_;
  Side b_;
};

class Combination final : public IntervalSource {
 public:
  Combination(MergeOp op, IntervalSource& a, IntervalSource& b)
      : sweep_(a, b, kMembers.at(static_cast<size_t>(op))),
        members_(kMembers.at(static_cast<size_t>(op))) {}

 private:
  // For each operation, a bit for each value of `holders` that it keeps.
  static constexpr std::array<unsigned, 4> kMembers = {0b1110, 0b1000, 0b0010, 0b0110};

  [[gnu::flatten]] std::span<const Interval> refill() override {
    size_t count = 0;
    sweep_.run([&](const Interval& stretch, unsigned holders) {
      if ((members_ >> holders & 1) == 0) return true;
      if (count == 0 || found_[count - 1].last + 1 != stretch.first)
        found_[count++].first = stretch.first;
      found_[count - 1].last = stretch.last;
      return count != found_.size();
    });
    return {found_.data(), count};
  }

  Sweep sweep_;
  unsigned members_;
  std::array<Interval, 64> found_;
};

// A balanced tree of pairs, which `tree` owns. The first source loses the union of all the others.
IntervalSource& combine(MergeOp op, std::span<const std::unique_ptr<IntervalSource>> sources,
                        std::deque<Combination>& tree) {
  if (sources.size() == 1) return *sources.front();
  const bool subtracts = op == MergeOp::subtract;
  const size_t cut = subtracts ? 1 : sources.size() / 2;
  IntervalSource& left = combine(op, sources.first(cut), tree);
  return tree.emplace_back(op, left,
                           combine(subtracts ? MergeOp::unite : op, sources.subspan(cut), tree));
}

class Union final : public IntervalSource {
 public:
  explicit Union(IntervalSources sources)
      : sources_(std::move(sources)),
        all_(sources_.empty() ? nullptr : &combine(MergeOp::unite, sources_, tree_)) {}

 private:
  std::span<const Interval> refill() override {
    return {&now_, all_ != nullptr && all_->next(now_) ? 1U : 0U};
  }

  IntervalSources sources_;
  std::deque<Combination> tree_;
  IntervalSource* all_;
  Interval now_;
};

}  // namespace

std::unique_ptr<IntervalSource> unite(IntervalSources sources) {
  return std::make_unique<Union>(std::move(sources));
}

void each_run(IntervalSource& source, const TakeInterval& take) {
  Interval run;
  if (!source.next(run)) return;
  for (Interval next; source.next(next); run.last = next.last) {
    if (run.last + 1 != next.first) take({std::exchange(run.first, next.first), run.last});
  }
  take(run);
}

void combine_intervals(MergeOp op, const IntervalSources& sources, const TakeInterval& take) {
  std::deque<Combination> tree;
  if (!sources.empty()) each_run(combine(op, sources, tree), take);
}

[[gnu::flatten]] Comparison compare_intervals(IntervalSource& first, IntervalSource& second) {
  std::array<WideCount, 3> counts;
  Sweep(first, second).run([&](const Interval& stretch, unsigned holders) {
    counts[holders - 1].add(stretch);
    return true;
  });
  return compare_parts(counts[0], counts[1], counts[2]);
}

Comparison compare_parts(const WideCount& only_a, const WideCount& only_b, const WideCount& both) {
  return {(only_a + both).count(),
          (only_b + both).count(),
          (only_a + only_b + both).count(),
          both.count(),
          only_a.count(),
          only_b.count(),
          0,
          true};
}

}  // namespace bitsieve
