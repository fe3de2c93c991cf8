// A labelled `static` file: the filter as it is without labels, and beside it a second ribbon that
// gives each of its keys the number of its set. So only a hit pays for the labels.
#include <cmath>

#include "kinds/static/page_solver.h"
#include "kinds/static/ribbon_fill.h"
#include "kinds/static/static.h"
#include "labels/labeller.h"
#include "spill/sorter.h"

namespace bitsieve {
namespace {

constexpr u32 kMostSetBits = 32;

struct Tagged {
  u64 hash;
  u64 tag;  // A list, or the number of a set.

  bool operator<(const Tagged& other) const { return hash < other.hash; }
};

// Every page must have as many columns as a number has bits, so they are sized for the fullest.
SegmentEntry size_numbers(const SegmentEntry& filter, u32 bits) {
  constexpr double kSpareGroups = 4;
  constexpr double kDeviations = 7;
  const u32 width = round_up(bits, kWidthUnit);
  const u32 groups = (kRibbonWords - width) / bits + 1;
  const u64 most = last_where(1, PageSolver::kMostKeys / 2, [&](u64 keys) {
    return fewest_groups(static_cast<double>(keys)) + kSpareGroups <= groups;
  });
  const u64 load = last_where(1, most, [&](u64 keys) {
    return kDeviations * std::sqrt(keys) <= static_cast<double>(most - keys);
  });
  const u64 pages = filter.capacity <= most ? 1 : ceil_div(filter.capacity, load);
  return {.cells = pages * kPageBits, .limit = bits, .k = width / kWidthUnit, .salt = filter.salt};
}

class ListedHashes final : public Collector {
 public:
  ListedHashes(const BuildSpec& spec, const Budget& budget, Labeller& labeller)
      : spec_(spec),
        budget_(budget),
        labeller_(labeller),
        sorter_(std::in_place, budget, share::kLabelledRuns),
        lists_(budget.threads),
        spool_(budget, budget.of(share::kNumbered)) {}

  void begin_list(unsigned thread, u16 list) override { lists_[thread] = list; }
  void add(unsigned thread, const HashedKeys& keys) override {
    for (const u64 hash : keys.first()) sorter_->add(thread, {hash, lists_[thread]});
  }

  void write(Output& output, const Approve& approve) override {
    number_sets();
    approve(keys_);
    const auto bits = static_cast<u32>(std::bit_width(labeller_.numbers() - 1));
    require(bits <= kMostSetBits,
            "the sets of lists that these keys have take over 8 GiB; build several files");
    write_filter(output);
    if (bits != 0) write_numbers(output, size_numbers(output.contents.segments.front(), bits));
  }

 private:
  // Keys whose hashes collide are one key, in all their lists.
  void number_sets() {
    std::vector<u16> lists;
    std::vector<u64> last_key(labeller_.lists());
    u64 hash = 0;
    const auto end_key = [&] {
      if (lists.empty()) return;
      std::ranges::sort(lists);
      if (keys_++ % RecordRun<Tagged>::kBlockRecords == 0) firsts_.push_back(hash);
      numbered_.append({hash, labeller_.number_of(lists)});
      lists.clear();
    };
    sorter_->finish([&](const Tagged& each) {
      if (each.hash != hash) end_key();
      hash = each.hash;
      const u16 list = labeller_.rank(each.tag);
      if (std::exchange(last_key[list], keys_ + 1) == keys_ + 1) return;
      lists.push_back(list);
      labeller_.count(list, {hash, hash});
    });
    end_key();
    numbered_.close();
    sorter_.reset();
  }

  void write_filter(Output& output) const {
    Partitioner hashes(budget_, {.memory = budget_.of(share::kNumberedRecords)});
    Buffer scratch;
    for (size_t i = 0; i < numbered_.blocks(); ++i) {
      for (const Tagged& each : numbered_.block(i, scratch))
        hashes.lane(0).add(std::span(&each.hash, 1));
    }
    write_ribbon(spec_, hashes, keys_, output);
  }

  void write_numbers(Output& output, const SegmentEntry& entry) const {
    const u64 pages = entry.pages();
    const auto page_of = [pages](u64 hash) { return scale(hash, pages); };
    output.begin_side(Side::numbers, entry)
        .write_windows(budget_.threads, "writing", [&](Window& window) {
          PageSolver solver(ribbon_geometry(entry));
          std::vector<u64> hashes;
          std::vector<u32> numbers;
          const auto end_page = [&] {
            if (hashes.empty()) return;
            const std::optional<u32> code = hashes.size() <= PageSolver::kMostKeys
                                                ? solver.solve(hashes, numbers)
                                                : std::nullopt;
            if (!code) refuse_crowd();
            window.put(page_of(hashes.front()), solver.page(), *code);
            hashes.clear();
            numbers.clear();
          };
          Buffer scratch;
          const size_t after =
              std::ranges::lower_bound(firsts_, window.first(), {}, page_of) - firsts_.begin();
          for (size_t i = after - std::min<size_t>(after, 1);
               i < firsts_.size() && page_of(firsts_[i]) < window.end(); ++i) {
            for (const auto& [hash, number] : numbered_.block(i, scratch)) {
              if (page_of(hash) < window.first() || page_of(hash) >= window.end()) continue;
              if (!hashes.empty() && page_of(hash) != page_of(hashes.front())) end_page();
              hashes.push_back(hash);
              numbers.push_back(number);
            }
          }
          end_page();
        });
  }

  const BuildSpec& spec_;
  const Budget& budget_;
  Labeller& labeller_;
  std::optional<Sorter<Tagged>> sorter_;
  std::vector<u16> lists_;
  Spool spool_;
  RecordRun<Tagged> numbered_{spool_};
  std::vector<u64> firsts_;  // The hash that starts each of its blocks.
  u64 keys_ = 0;
};

}  // namespace

bool StaticKind::accepts_labels(const Header& header, const SegmentEntry* numbers) const {
  if (numbers == nullptr) return header.lists == 1;
  return numbers->limit - 1 < kMostSetBits && numbers->k == ceil_div(numbers->limit, kWidthUnit);
}

std::unique_ptr<Collector> StaticKind::collect_lists(const BuildSpec& spec, const Budget& budget,
                                                     Labeller& labeller) const {
  return std::make_unique<ListedHashes>(spec, budget, labeller);
}

void StaticKind::find_sets(const Store& store, const HashedKeys& keys, bool* hits,
                           u64* sets) const {
  store.test(keys, hits);
  std::fill_n(sets, keys.size, 0);
  const Segment* const side = store.side(Side::numbers);
  if (side == nullptr) return;
  std::array<u16, kBatchKeys> found;
  size_t count = 0;
  for (size_t i = 0; i < keys.size; count += hits[i++] ? 1 : 0) found[count] = i;
  if (!side->all_checked()) side->note_lookups(count);
  const Geometry geometry = ribbon_geometry(side->entry());
  const auto read = ribbon_kernels().read;
  for (const size_t i : std::span(found).first(count)) {
    const u64 hash = keys.first()[i];
    const u64 page = scale(hash, geometry.pages);
    side->require(page);
    const u32 code = side->stored_entry(page).load(std::memory_order_relaxed) & kCodeMask;
    if (code >= kLeastCode)
      sets[i] =
          read(side->page(page), code, geometry, hash) & ((u64{1} << side->entry().limit) - 1);
  }
  side->require_intact();
}

}  // namespace bitsieve
