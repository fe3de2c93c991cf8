#include "kinds/static/ribbon_fill.h"

#include <deque>
#include <map>

#include "kinds/static/page_solver.h"
#include "kinds/static/static.h"
#include "spill/distinct.h"

namespace bitsieve {
namespace {

// Sorts the hashes of a part by page, and drops their repeats. For one thread.
class Buckets {
 public:
  Buckets(const RibbonFill& fill, u64 most)
      : pages_(fill.entry.pages()), repeats_(fill.repeats), most_(most) {}

  // With room for more than a page takes, repeats need to be dropped only now and then.
  static u64 room_for(u64 most) { return most + most / 4; }

  void sort(const Part& part, u64 first, u64 count) {
    const u64 room = room_for(most_);
    hashes_.reserve(8 * count * room, Buffer::Use::dense);
    sizes_.assign(count, 0);
    part.read_all<u64>([=, this, pages = pages_, all = hashes_.data<u64>(),
                        sizes = sizes_.data()](std::span<const u64> run) {
      for (const u64 hash : run) {
        const u64 bucket = scale(hash, pages) - first;
        if (sizes[bucket] == room) [[unlikely]]
          distinct(bucket);
        u64* const place = all + bucket * room + sizes[bucket]++;
        prefetch(place + kWordsPerLine);
        *place = hash;
      }
    });
  }

  std::span<const u64> distinct(u64 bucket) {
    u64* const hashes = hashes_.data<u64>() + bucket * room_for(most_);
    u32& size = sizes_[bucket];
    if (repeats_) {
      fresh_.reserve(room_for(most_));
      seen_.reset(size);
      seen_.insert({hashes, size}, fresh_.data<bool>());
      u32 kept = 0;
      for (u32 i = 0; i < size; kept += fresh_.data()[i++]) hashes[kept] = hashes[i];
      size = kept;
    }
    if (size > most_) refuse_crowd();
    return {hashes, size};
  }

 private:
  u64 pages_;
  bool repeats_;
  u64 most_;
  Buffer hashes_;
  std::vector<u32> sizes_;
  NumberSet seen_;
  Buffer fresh_;
};

class Filler {
 public:
  Filler(const RibbonFill& fill, const Budget& budget)
      : fill_(fill),
        budget_(budget),
        pages_(fill.entry.pages()),
        most_(std::min(PageSolver::kMostKeys, 2 * fill.entry.capacity / pages_ + 256)) {}

  std::vector<u64> run(const Partitioner& hashes) {
    // Beyond this, splitting the hashes once more costs less than the misses of so many buckets.
    constexpr u64 kMostBuckets = 512;
    const unsigned threads = hashes.bytes() < 64 * kKiB ? 1 : budget_.threads;
    for (unsigned i = 0; i < threads; ++i)
      lanes_.push_back({Buckets(fill_, most_), PageSolver(ribbon_geometry(fill_.entry))});
    windows_.resize(slots_for(threads));
    const u64 fitting =
        budget_.of(share::kWindows) / threads / (8 * Buckets::room_for(most_) + 2 * kPageBytes);
    hashes.drain(
        spots_within(std::min(fitting, kMostBuckets), pages_), budget_.of(share::kFillSplit),
        threads, [this](const Job& job, const Part& part) { work(job, part); },
        [this](const Job& job, const Part& part) { finish(windows_[job.slot], part); });
    std::vector<u64> left;
    for (const auto& [number, edge] : edges_)
      left.insert(left.end(), edge.hashes.begin(), edge.hashes.end());
    return left;
  }

 private:
  struct alignas(kLineBytes) Lane {
    Buckets buckets;
    PageSolver solver;
  };

  // A page that several parts share. The one that brings its last piece solves it.
  struct Edge {
    u128 covered = 0;
    std::vector<u64> hashes;
    Window solved;
  };

  u128 first_hash(u64 page) const { return ((u128{page} << 64) + pages_ - 1) / pages_; }

  static void solve(Lane& lane, std::span<const u64> hashes, Window& window, u64 number) {
    const std::optional<u32> code = lane.solver.solve(hashes);
    if (!code) refuse_crowd();
    if (*code != 0) window.put(number, lane.solver.page(), *code);
  }

  void work(const Job& job, const Part& part) {
    Lane& lane = lanes_[job.thread];
    Window& window = windows_[job.slot];
    const u64 first = scale(part.first_key(), pages_);
    window.open(first, scale(part.last_key(), pages_) + 1 - first);
    if (fill_.preload) fill_.preload(window);
    lane.buckets.sort(part, first, window.end() - first);
    for (u64 number = first; number < window.end(); ++number) {
      const std::span<const u64> hashes = lane.buckets.distinct(number - first);
      const u128 from = first_hash(number);
      const u128 to = first_hash(number + 1);
      const u128 own =
          std::min(to, u128{part.last_key()} + 1) - std::max<u128>(from, part.first_key());
      if (own == to - from && fill_.take) {
        solve(lane, hashes, window, number);
        continue;
      }
      std::unique_lock lock(mutex_);
      Edge& edge = edges_[number];
      edge.hashes.insert(edge.hashes.end(), hashes.begin(), hashes.end());
      if (edge.hashes.size() > most_) refuse_crowd();
      if ((edge.covered += own) != to - from || !fill_.take) continue;
      lock.unlock();
      edge.solved.open(number, 1);
      solve(lane, edge.hashes, edge.solved, number);
    }
    window.seal(1, first, window.end());
  }

  // A part passes on the pages that end in it. All that share its first have done their work.
  void finish(Window& window, const Part& part) {
    const u64 first = window.first();
    const u64 end = window.end() - (first_hash(window.end()) - 1 > part.last_key() ? 1 : 0);
    if (first == end || !fill_.take) return;
    std::unique_lock lock(mutex_);
    if (const auto edge = edges_.find(first);
        edge != edges_.end() && edge->second.solved.end() != 0) {
      Window& solved = edge->second.solved;
      if (solved.is_marked(first)) window.put(first, solved.page(first), solved.sum(first));
      window.seal(1, first, first + 1);
      edges_.erase(edge);
    }
    lock.unlock();
    fill_.take(window, first, end);
    budget_.report("writing", end * kPageBytes, pages_ * kPageBytes);
  }

  const RibbonFill& fill_;
  const Budget& budget_;
  u64 pages_;
  u64 most_;  // Keys in a page.
  std::deque<Lane> lanes_;
  std::vector<Window> windows_;
  std::mutex mutex_;
  std::map<u64, Edge> edges_;
};

}  // namespace

void refuse_crowd() {
  fail(ErrorCode::refused,
       "more keys fall on one page than chance would put there; build with another <seed>");
}

std::vector<u64> fill_ribbon(const RibbonFill& fill, const Partitioner& hashes,
                             const Budget& budget) {
  return Filler(fill, budget).run(hashes);
}

}  // namespace bitsieve
