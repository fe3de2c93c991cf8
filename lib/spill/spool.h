#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include "os/budget.h"
#include "os/new_file.h"
#include "spill/arena.h"

namespace bitsieve {

template <class Record>
std::span<const Record> as_records(std::span<const u8> bytes) {
  return {reinterpret_cast<const Record*>(bytes.data()), bytes.size() / sizeof(Record)};
}

// Where some bytes were put.
class Extent {
 public:
  Extent() = default;
  static Extent in_memory(const u8* data, size_t size) {
    return {reinterpret_cast<u64>(data), size, 0};
  }

  size_t size() const { return size_; }

 private:
  friend class Spool;
  Extent(u64 where, size_t size, u32 check)
      : where_(where), size_(static_cast<u32>(size)), check_(check) {}

  bool on_disk() const { return check_ != 0; }

  u64 where_ = 0;
  u32 size_ = 0;
  // Of bytes on disk. No one syncs the file, so a write that fails late shows only in them.
  u32 check_ = 0;
};

// Keeps pieces of bytes for later: in memory up to a limit, and then in one unnamed temporary
// file. Safe from any number of threads.
class Spool {
 public:
  Spool(const Budget& budget, u64 memory)
      : folder_(budget.temp_dir), room_(memory), behind_(file_, budget.cache_room, false) {}

  Extent keep(const void* data, size_t size);
  // The result may lie in `scratch`.
  std::span<const u8> fetch(const Extent& extent, Buffer& scratch) const;
  void will_fetch(const Extent& extent) const;
  u64 bytes_on_disk() const { return end_; }

 private:
  fs::path folder_;
  std::mutex mutex_;
  Arena arena_;
  u64 room_;
  File file_;
  WriteBehind behind_;
  std::atomic<u64> end_ = 0;
};

}  // namespace bitsieve
