// A labelled `ranges` file: its intervals are cut wherever the set of their lists changes.
#include "kinds/ranges/ranges.h"
#include "kinds/ranges/ranges_finder.h"
#include "kinds/ranges/ranges_writer.h"
#include "labels/labeller.h"
#include "spill/sorter.h"

namespace bitsieve {
namespace {

struct Listed {
  Interval values;
  u128 list;  // So wide that no padding goes to disk.

  bool operator<(const Listed& other) const { return values.first < other.values.first; }
};

// Takes intervals by their first value, and writes those between the places where a list starts or
// ends.
class Sweep {
 public:
  Sweep(Labeller& labeller, RangesWriter& writer)
      : labeller_(labeller), writer_(writer), runs_(labeller.lists()) {}

  void add(const Interval& values, u16 list) {
    if (values.first != 0) close_through(values.first - 1);
    const auto place = std::ranges::lower_bound(open_, list);
    if (place != open_.end() && *place == list) {
      runs_[list].last = std::max(runs_[list].last, values.last);
      return;
    }
    if (!open_.empty() && values.first != 0) write_through(values.first - 1);
    next_ = values.first;
    open_.insert(place, list);
    runs_[list] = values;
    ends_.emplace(values.last, list);
  }

  void close_through(u128 limit) {
    while (!ends_.empty() && ends_.top().first <= limit) {
      const auto [last, list] = ends_.top();
      ends_.pop();
      if (runs_[list].last != last) {
        ends_.emplace(runs_[list].last, list);
        continue;
      }
      write_through(last);
      labeller_.count(list, runs_[list]);
      open_.erase(std::ranges::lower_bound(open_, list));
    }
  }

 private:
  using End = std::pair<u128, u16>;

  void write_through(u128 last) {
    if (!next_ || *next_ > last) return;
    writer_.append({*next_, last}, labeller_.number_of(open_));
    next_ = last != kMaxU128 ? std::optional(last + 1) : std::nullopt;
  }

  Labeller& labeller_;
  RangesWriter& writer_;
  std::vector<u16> open_;       // The lists that hold the present value, in order.
  std::vector<Interval> runs_;  // For each of those, as far as it is known.
  std::priority_queue<End, std::vector<End>, std::greater<>>
      ends_;                  // One for each, maybe too early.
  std::optional<u128> next_;  // The first value that has not been written.
};

class ListedRanges final : public Collector {
 public:
  ListedRanges(const Budget& budget, Labeller& labeller)
      : labeller_(labeller), sorter_(budget, share::kLabelledRuns), lists_(budget.threads) {}

  void begin_list(unsigned thread, u16 list) override { lists_[thread] = list; }
  void add(unsigned thread, const HashedKeys& keys) override {
    for (size_t i = 0; i < keys.size; ++i) add_range(thread, {keys.value(i), keys.value(i)});
  }
  void add_range(unsigned thread, const Interval& values) override {
    sorter_.add(thread, {values, lists_[thread]});
  }

  void write(Output& output, const Approve& approve) override {
    RangesWriter writer(output);
    Sweep sweep(labeller_, writer);
    sorter_.finish([&](const Listed& each) { sweep.add(each.values, labeller_.rank(each.list)); });
    sweep.close_through(kMaxU128);
    approve(writer.finish());
  }

 private:
  Labeller& labeller_;
  Sorter<Listed> sorter_;
  std::vector<u16> lists_;
};

}  // namespace

bool RangesKind::accepts_labels(const Header&, const SegmentEntry* numbers) const {
  return numbers == nullptr;
}

std::unique_ptr<Collector> RangesKind::collect_lists(const BuildSpec&, const Budget& budget,
                                                     Labeller& labeller) const {
  return std::make_unique<ListedRanges>(budget, labeller);
}

void RangesKind::find_sets(const Store& store, const HashedKeys& keys, bool* hits,
                           u64* sets) const {
  if (store.segments().empty()) return store.test(keys, hits);
  const Segment& segment = *store.segments().front();
  if (is_flat(segment.entry())) store.damaged("it has labels and flat intervals");
  ranges_finder(segment).find(segment, keys, hits, sets);
  segment.require_intact();
}

}  // namespace bitsieve
