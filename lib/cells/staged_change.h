#pragma once

#include "cells/editor.h"
#include "cells/hash_spool.h"

namespace bitsieve {

// Keys that are all read before the file changes, and then applied in the order of its pages. That
// serves a file beyond the budget, and changes that must happen whole or not at all.
class StagedChange {
 public:
  explicit StagedChange(Editor& editor)
      : editor_(editor),
        store_(editor.store()),
        budget_(store_.budget()),
        keys_(store_.scheme(), budget_),
        range_spool_(budget_, budget_.of(share::kSpool)) {}

  // From all threads at once, with keys that the file has admitted.
  void stage(unsigned thread, const HashedKeys& keys) { keys_.add(thread, keys); }
  void stage(std::span<const Interval> ranges);
  // Keys of a remove that were found absent, and so not staged.
  void note_absent(u64 keys) { absent_ += keys; }
  // Whether add() should come before more is staged. Never for a kind that counts.
  bool is_full() const;

  void add() {
    if (!is_empty()) editor_.add(*this);
  }
  // For distinct keys that are all absent. An approximate filter has reserved their room in
  // `segment`; for an exact kind that is null.
  void add_new(const Segment* segment);
  // Returns how many keys it skipped as absent. Unless `skip_absent`, one such key changes nothing
  // and throws.
  u64 remove(bool skip_absent, const std::atomic<bool>* cancel);

  // The steps of an editor's add.
  u64 batches() { return keys_.batches(); }
  void replay(const HashSpool::Take& take);
  std::unique_ptr<Partitioner> make_partitioner(u64 last_key, Share share) const;
  std::unique_ptr<Partitioner> locate_all(const SpotSpace& space, Share share);
  // With the staged ranges. `reserved` keys have been counted into the space's one segment.
  void add_spots(const SpotSpace& space, const Partitioner& spots, u64 reserved);

 private:
  using TakeSpots = std::function<void(const Segment&, std::span<const u64>)>;

  bool is_empty() const { return keys_.size() == 0 && ranges_.empty() && spooled_ranges_.empty(); }
  void each_range(const std::function<void(const Interval&)>& take) const;
  void prepare(const WritableStore::Change& change, const SpotSpace& space,
               const Partitioner& spots);
  void change_pages(const SpotSpace& space, const Partitioner& spots, std::string_view phase,
                    const TakeSpots& take);

  Editor& editor_;
  const Store& store_;
  const Budget& budget_;
  HashSpool keys_;
  std::mutex mutex_;
  std::vector<Interval> ranges_;  // The latest. The others are in the spool.
  Spool range_spool_;
  std::vector<Extent> spooled_ranges_;
  std::atomic<u64> absent_ = 0;
};

}  // namespace bitsieve
