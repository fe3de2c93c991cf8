// Groups records by the range of their key, in bounded memory and with one open file.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/pipeline.h"
#include "spill/spool.h"

namespace bitsieve {

// Every record starts with its 64-bit key, and its size is a multiple of 8. Records are all of one
// size, or else each has its own size as a u32 after the key.
inline constexpr size_t kSizedRecords = 0;

class Partitioner;

// The records whose keys lie in one range, in no particular order.
class Part {
 public:
  Part(const Partitioner& owner, size_t index) : owner_(&owner), index_(index) {}

  u64 first_key() const;
  u64 last_key() const;
  u64 bytes() const;
  bool is_in_memory() const;

  // Passes on runs of whole records, until `take` returns false. Safe from any thread.
  using TakeRun = std::function<bool(std::span<const u8>)>;
  bool read(const TakeRun& take) const { return read_extents(extents(), take); }

  // In runs of at most `most` records.
  template <class Record, class Take>
  void read_all(Take take, size_t most = kMaxU64) const {
    read([&](std::span<const u8> bytes) {
      for (std::span run = as_records<Record>(bytes); !run.empty();
           run = run.subspan(std::min(most, run.size()))) {
        take(run.first(std::min(most, run.size())));
      }
      return true;
    });
  }

  // The same records in up to `parts` narrower parts.
  std::unique_ptr<Partitioner> split(u64 parts, u64 memory, unsigned threads) const;

 private:
  std::vector<Extent> extents() const;
  bool read_extents(std::span<const Extent> all, const TakeRun& take) const;

  const Partitioner* owner_;
  size_t index_;
};

class Partitioner {
 public:
  // More streams of writes than this no longer fit the first-level caches.
  static constexpr u64 kMostParts = 256;

  struct Options {
    size_t record_bytes = 8;
    u64 first_key = 0;
    u64 last_key = kMaxU64;
    u64 parts = kMostParts;  // At most; each spans a power of two.
    u64 memory = 0;
    unsigned lanes = 1;
  };

  // One thread's way in.
  class alignas(kLineBytes) Lane {
   public:
    explicit Lane(Partitioner& owner);

    template <class Record>
    void add(std::span<const Record> records) {
      const u64 first = owner_.options_.first_key;
      const unsigned shift = owner_.shift_;
      Cursor* const cursors = cursors_.data();
      for (const Record& record : records) {
        const size_t part = (load<u64>(&record) - first) >> shift;
        if (cursors[part].at == cursors[part].end) [[unlikely]]
          renew(part);
        u8* const at = cursors[part].at;
        cursors[part].at = at + sizeof(Record);
        // Slabs are cold, and the processor's own prefetcher cannot follow so many.
        prefetch(at + kLineBytes);
        store(at, record);
      }
    }

    // One record, of any size.
    void add_sized(std::span<const u8> record);
    // Where the caller writes such a record itself. Null if it is too large for that.
    u8* make_room(u64 key, size_t size) {
      const size_t part = part_of(key);
      Cursor& cursor = cursors_[part];
      if (size > owner_.slab_bytes_) return nullptr;
      if (static_cast<size_t>(cursor.end - cursor.at) < size) renew(part, size);
      prefetch(cursor.at + 2 * kLineBytes);
      return std::exchange(cursor.at, cursor.at + size);
    }

   private:
    friend class Part;

    struct Cursor {
      u8* at = nullptr;
      u8* end = nullptr;
    };
    struct Slabs {
      u8* begin = nullptr;  // Of the one being filled.
      bool reused = false;  // It goes to disk whenever it is full.
      u64 full_bytes = 0;
      std::vector<Extent> full;
    };

    size_t part_of(u64 key) const { return (key - owner_.options_.first_key) >> owner_.shift_; }
    void renew(size_t part, size_t at_least = 0);

    Partitioner& owner_;
    std::vector<Cursor> cursors_;
    std::vector<Slabs> slabs_;
    Arena arena_;
  };

  Partitioner(const Budget& budget, const Options& options);

  // Adding must have ended before any part is read.
  Lane& lane(unsigned thread) { return lanes_[thread]; }
  size_t parts() const { return ((options_.last_key - options_.first_key) >> shift_) + 1; }
  Part part(size_t index) const { return {*this, index}; }
  u64 bytes() const;
  u64 bytes_on_disk() const { return disk_.bytes_on_disk(); }

  // Calls `work` in parallel, then `finish` in key order, for parts that together cover all keys.
  // Each part spans at most `widest` keys: it is split, in `memory`, until it does.
  using Visit = std::function<void(const Job&, const Part&)>;
  void drain(u64 widest, u64 memory, unsigned threads, const Visit& work,
             const Visit& finish) const;

 private:
  friend class Part;

  bool reserve(u64 bytes);

  const Budget& budget_;
  Options options_;
  unsigned shift_ = 0;
  size_t slab_bytes_;
  std::atomic<i64> room_;  // For full slabs that stay in memory.
  Spool disk_;
  std::vector<Lane> lanes_;
};

}  // namespace bitsieve
