// Changing the cells of a file in place, with its counts and its growth.
#pragma once

#include "ops/intake.h"
#include "store/session.h"
#include "store/store_locks.h"

namespace bitsieve {

// Safe from any number of threads.
class LiveFile {
 public:
  LiveFile(const fs::path& path, const Resources& resources);

  Session& session() { return session_; }
  const Store& store() const { return session_.store(); }
  const Design& design() const { return store().design(); }

  // The digests of the keys that the file can take, having grown for them if they are values.
  // `kept` gets an entry for each key. The result is valid until this thread's next.
  Digests admit(const KeyList& list, const Reject& reject, bool* kept);
  // The same for the ranges of a batch.
  std::vector<Interval> admit_ranges(const KeyList& keys, const Reject& reject);

  // For a batch that has been admitted.
  void add(const Digests& keys, std::span<const Interval> ranges);
  // For distinct keys that are all absent. If there is `announce`, it gets each run of them once
  // that has room and before it is added, and the keys that fit are added even if not all do.
  using Announce = std::function<void(size_t first, size_t count)>;
  void add_new(const Digests& keys, const Announce& announce = {});

  // Opens the pages of some values of an exact kind, and with `add`, counts each value in.
  void reach_range(const Session::Change& change, const Interval& values, bool add);

  // Counts `keys` new keys into one segment of an approximate filter, which grows if it can. Unless
  // `all`, it may take fewer, and lowers `keys` to that.
  const Segment& reserve(u64& keys, bool all);
  void uncount(const Segment& segment, u64 keys);
  [[noreturn]] void refuse_more(u64 keys) const;
  // The pages must be open. It keeps the counts that reserve() does not.
  void add_spots(const Segment& segment, std::span<const u64> spots);

 private:
  Fault make_room(const Interval& values);
  void add_values(const Digests& values, std::span<const Interval> ranges);
  void reach_values(const Session::Change& change, const Digests& values, bool add);
  void count(const Segment& segment, const Layout::Change& change);
  void require_free_counters(const Segment& segment, u64 keys) const;
  void grow_bloom(size_t seen, u64 keys_coming);

  Session session_;
  StoreLocks locks_{session_.locks()};
  std::optional<Interval> first_span_;  // Of a bitmap or tally, when it was opened.
};

}  // namespace bitsieve
