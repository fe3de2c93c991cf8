#pragma once

#include "ops/digest_spool.h"
#include "ops/live_file.h"
#include "ops/spot_space.h"

namespace bitsieve {

// Keys that are all read before the file changes, and then applied in the order of its pages. That
// serves a file beyond the budget, and changes that must happen whole or not at all.
class StagedChange {
 public:
  StagedChange(LiveFile& file, const Budget& budget)
      : file_(file),
        budget_(budget),
        keys_(file.design(), budget),
        range_spool_(budget, budget.working() / 8) {}

  // From all threads at once, with keys that the file has admitted.
  void stage(unsigned thread, const Digests& keys) { keys_.add(thread, keys); }
  void stage(std::span<const Interval> ranges);
  // Keys of a remove that were found absent, and so not staged.
  void note_absent(u64 keys) { absent_ += keys; }
  // Whether add() should come before more is staged. Never for a kind that counts.
  bool is_full() const;

  void add();
  // For distinct keys that are all absent. An approximate filter has reserved their room in
  // `segment`; for an exact kind that is null.
  void add_new(const Segment* segment);
  // Returns how many keys it skipped as absent. Unless `skip_absent`, one such key changes nothing
  // and throws.
  u64 remove(bool skip_absent, const std::atomic<bool>* cancel);

 private:
  using TakeSpots = std::function<void(const Segment&, std::span<const u64>)>;

  void replay(std::string_view phase, const DigestSpool::Take& take);
  std::unique_ptr<Partitioner> make_partitioner(u64 last_key, u64 memory) const;
  void add_to_filter();
  void add_to_counters();
  void each_range(const std::function<void(const Interval&)>& take) const;
  void open_pages(const Session::Change& change, const SpotSpace& space, const Partitioner& spots);
  void add_spots(const SpotSpace& space, const Partitioner& spots, u64 reserved);
  void refuse_strangers(u64 absent) const;
  std::unique_ptr<Partitioner> locate_all(const SpotSpace& space, u64 memory);
  u64 count_absent(const SpotSpace& space, const Partitioner& spots) const;
  void change_pages(const SpotSpace& space, const Partitioner& spots, std::string_view phase,
                    const TakeSpots& take);

  LiveFile& file_;
  const Budget& budget_;
  DigestSpool keys_;
  std::mutex mutex_;
  std::vector<Interval> ranges_;  // The latest. The others are in the spool.
  Spool range_spool_;
  std::vector<Extent> spooled_ranges_;
  std::atomic<u64> absent_ = 0;
};

}  // namespace bitsieve
