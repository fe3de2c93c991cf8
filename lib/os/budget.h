// Turns a caller's Resources into definite limits.
#pragma once

#include <bitsieve/types.h>

#include <algorithm>

#include "os/file.h"
#include "os/shares.h"

namespace bitsieve {

// Memory that this process could still fill, page cache included, by the machine's and its
// cgroups' limits.
u64 available_memory();
// What `ulimit -v` allows; the largest u64 if it is not set.
u64 address_space();

struct Budget {
  // `beside` is the file whose folder takes temporary files by default; it may be empty.
  Budget(const Resources& resources, const fs::path& beside);

  // Throws if the job has been cancelled.
  void report(std::string_view phase, u64 bytes_done, u64 bytes_total) const {
    if (may_stop_anywhere) check_cancel(cancel);
    if (progress) progress({phase, bytes_done, bytes_total});
  }

  // Takes memory that the job needs besides its shares out of them, as far as they can spare it.
  void set_aside(u64 bytes);

  // For a job that takes half() of another's shares.
  Budget halved() const {
    Budget part = *this;
    part.memory /= 2;
    return part;
  }
  u64 of(Share share) const {
    const u64 working = std::min(memory / 2, threads * 64 * kMiB + memory / 16);
    return (memory - working) / 16 * share.holding + working / 16 * share.working;
  }

  u64 memory;
  u64 map_room;    // A file up to this size may be read at random through its map.
  u64 cache_room;  // This much that the job writes can wait in the page cache.
  unsigned threads;
  fs::path temp_dir;
  std::function<void(const Progress&)> progress;
  const std::atomic<bool>* cancel;
  bool may_stop_anywhere = true;  // Else only while it reads its input.
};

}  // namespace bitsieve
