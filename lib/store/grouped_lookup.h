#pragma once

#include "spill/partitioner.h"
#include "store/store.h"

namespace bitsieve {

// The disk that a round may take for its records, and as much again for its input.
u64 round_disk_room(const Budget& budget);

// One round of lookups on a file that does not fit in memory: keys are numbered and put aside,
// answered all together in the order of the file, and then read back by their numbers.
class GroupedLookup : Pinned {
 public:
  virtual ~GroupedLookup() = default;

  // The round should end at this many keys, though a chunk or two more still fit.
  u64 room() const { return room_; }
  bool is_full() const { return size_ >= room_; }
  u64 size() const { return size_; }

  // From all threads at once. Returns the number of the first key.
  u64 add(unsigned thread, const HashedKeys& keys) {
    const u64 first = claim(keys.size);
    add_at(first, thread, keys);
    return first;
  }
  // The same in two steps, for more keys in a row than a batch holds.
  u64 claim(u64 keys) { return size_.fetch_add(keys); }
  void add_at(u64 first, unsigned thread, const HashedKeys& keys) {
    put(records_->lane(thread), first, keys);
  }
  void resolve();
  void answers(u64 first, size_t count, bool* hits) const {
    marks_.read(first, count, !needs_all_, hits);
  }

 protected:
  // A key makes so many records, of which all must hit if they are several. A record starts with
  // its place in the file's order, up to `last_place`, and has its key's number in `key`.
  GroupedLookup(const Budget& budget, size_t record_bytes, u64 last_place,
                unsigned records_per_key);

  // At most kBatchKeys at a time.
  template <class Record>
  void mark(std::span<const Record> records, const bool* hits) {
    std::array<u64, kBatchKeys> keys;
    size_t count = 0;
    for (size_t i = 0; i < records.size(); ++i) {
      keys[count] = records[i].key;
      count += hits[i] != needs_all_ ? 1 : 0;
    }
    with_prefetch(
        count, kLinesAhead, [&](size_t i) { marks_.expect(keys[i]); },
        [&](size_t i) { marks_.insert(keys[i]); });
  }

  const Budget& budget_;

 private:
  virtual void put(Partitioner::Lane& lane, u64 first, const HashedKeys& keys) const = 0;
  // Tests and marks them all.
  virtual void test(const Partitioner& records) = 0;

  bool needs_all_;

  u64 room_;
  std::atomic<u64> size_ = 0;
  std::optional<Partitioner> records_;
  BitSet marks_;  // A bit for each key: a spot was present, or if all must be, one was absent.
};

}  // namespace bitsieve
