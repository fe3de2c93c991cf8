#pragma once

#include "ops/range_windows.h"
#include "ops/spot_space.h"

namespace bitsieve {

// One round of lookups on a file that does not fit in memory: keys are numbered and put aside,
// answered all together in the order of the file, and then read back by their numbers.
class GroupedLookup {
 public:
  static bool suits(const Store& store) { return !store.fits_in_memory(); }

  GroupedLookup(const Store& store, const Budget& budget);

  // A round that has many keys costs a pass over the file, so it outwaits the short pauses of a
  // fast pipe. One that has a few goes ahead at once.
  static int patience_in_milliseconds(u64 input_bytes) {
    return static_cast<int>(std::min<u64>(500, input_bytes / (2 * kKiB)));
  }

  // The round should end at this many keys, though a chunk or two more still fit.
  u64 room() const { return room_; }
  u64 disk_room() const { return disk_room_; }  // For the records, and as much for the caller.
  u64 size() const { return size_; }

  // From all threads at once. Returns the number of the first key.
  u64 add(unsigned thread, const Digests& keys);
  void resolve();
  void answers(u64 first, size_t count, bool* hits) const;

 private:
  struct Record {
    u64 spot;
    u64 key;
  };

  struct RangeRecord {
    u64 window;
    u64 key;
    u128 value;
  };

  void add_spots(Partitioner::Lane& lane, u64 first, const Digests& keys) const;
  void add_values(Partitioner::Lane& lane, u64 first, const Digests& keys) const;
  void test(const SpotSpace::Member& member, std::span<const Record> records);
  void test(u64 window, std::span<const RangeRecord> records);
  template <class AnyRecord>
  void mark(std::span<const AnyRecord> records, const bool* hits);

  const Store& store_;
  const Budget& budget_;
  std::optional<SpotSpace> space_;  // One or the other.
  std::optional<RangeWindows> windows_;
  bool needs_all_ = false;
  u64 disk_room_;
  u64 room_;
  std::atomic<u64> size_ = 0;
  std::optional<Partitioner> records_;
  Buffer marks_;  // A bit for each key: a spot was present, or if all must be, one was absent.
};

}  // namespace bitsieve
