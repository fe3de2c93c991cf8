#pragma once

#include <mutex>

#include "os/file.h"

namespace bitsieve {

// A file under construction. It has no name until it is whole, so a crash leaves nothing.
class NewFile : Pinned {
 public:
  // If `destination` is a symbolic link, its target is what gets replaced.
  explicit NewFile(const fs::path& destination, bool allow_unnamed = true);
  // One that stays in memory, and gets no name.
  NewFile() : file_(File::in_memory()) {}
  ~NewFile();

  const File& file() const { return file_; }
  const fs::path& target() const { return target_; }

  // Throws unless the filesystem has this much free.
  void require_space(u64 bytes) const;

  // Both need the contents synced, and make the new name durable.
  // Takes the place of any old file, with its owner and access.
  void replace();
  // Returns false, and changes nothing, if the name is taken.
  bool create();

 private:
  bool link_as(const fs::path& name) const;
  void sync_folder() const;

  fs::path target_;
  fs::path folder_;
  fs::path temporary_name_;  // Empty while the file is unnamed.
  File file_;
};

// Keeps the disk busy while a large file is written in order, and keeps its dirty pages from
// filling a small page cache, where the kernel would stall or kill the process.
class WriteBehind {
 public:
  // A `durable` file will be synced, so its writeback may as well start at once.
  WriteBehind(const File& file, u64 cache_room, bool durable)
      : file_(file), cache_room_(cache_room), durable_(durable) {}

  // From any thread: the file is written up to about here.
  void advance(u64 end, u64 bytes);

 private:
  const File& file_;
  u64 cache_room_;
  bool durable_;
  std::mutex mutex_;
  u64 written_ = 0;
  u64 started_ = 0;
  u64 dropped_ = 0;
};

}  // namespace bitsieve
