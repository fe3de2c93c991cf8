#pragma once

#include <atomic>
#include <memory>

#include "os/file.h"

namespace boost::interprocess {
class mapped_region;
}

namespace bitsieve {

enum class Advice {
  scattered,  // A fault reads one page.
  huge,       // A fault reads and maps a huge page.
  in_order,   // The same, and the next is read ahead.
};

// A shared mapping of part of a file. It outlives the descriptor. Offsets below count from the
// mapping's start.
class Mapping : Pinned {
 public:
  Mapping(const File& file, u64 offset, u64 size, bool writable);
  ~Mapping();

  u8* data() const { return data_; }
  u64 size() const { return size_; }

  void advise(Advice advice) const;
  // Starts to read the range, and does not wait.
  void will_read(u64 offset, u64 size) const;
  // Takes the write fault of the range now, where a failure is an errno instead of SIGBUS. It is
  // EINVAL if the kernel cannot, as before Linux 5.14, and EFAULT for any failure of the file.
  int prepare_store(u64 offset, u64 size) const;
  // Unmaps the range's pages from this process; they stay in the page cache.
  void release(u64 offset, u64 size) const;
  // Waits until the range is on disk.
  void sync(u64 offset, u64 size) const;

 private:
  int advise_range(u64 offset, u64 size, int advice) const;

  std::unique_ptr<boost::interprocess::mapped_region> region_;
  fs::path name_;
  u8* data_;
  u64 size_;
  mutable std::atomic<bool> huge_ = false;
};

}  // namespace bitsieve
