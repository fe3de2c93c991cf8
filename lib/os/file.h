#pragma once

#include <sys/stat.h>

#include <atomic>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/numbers.h"

namespace bitsieve {

namespace fs = std::filesystem;

// Throws ErrorCode::io with the text of errno.
[[noreturn]] void fail_system(const fs::path& path, std::string_view action);

// Throws ErrorCode::io, with ECANCELED, if the flag is set. It may be null.
void check_cancel(const std::atomic<bool>* cancel);

// Its name in messages.
inline constexpr std::string_view kStandardInput = "(standard input)";

struct FileId {
  u64 device = 0;
  u64 inode = 0;

  friend bool operator==(const FileId&, const FileId&) = default;
};

// The file that a path names now, if any.
std::optional<FileId> file_id(const fs::path& path);

bool is_mostly_holes(const struct stat& status);

// For a temporary file in the folder.
fs::path unused_name(const fs::path& folder);

// Changes in a child at every fork.
u64 fork_count();

// An open descriptor, never one of 0 to 2, where a program's stray output would land in the file.
// Every failure throws, naming the file.
class File {
 public:
  File() = default;
  File(File&& other) noexcept
      : fd_(std::exchange(other.fd_, -1)),
        name_(std::move(other.name_)),
        part_(std::exchange(other.part_, {})) {}
  File& operator=(File&& other) noexcept;
  ~File() { close(); }

  // `flags` as for open(2); O_CLOEXEC is added.
  static File open(const fs::path& path, int flags);
  // The same, but a failure sets errno and gives a File that is not open. `name` is for messages.
  static File try_open(const fs::path& path, int flags, mode_t mode, const fs::path& name);
  static File standard_input();
  // An unnamed file, which vanishes when it is closed or the process dies.
  static File temporary(const fs::path& folder);

  // An unnamed file in memory.
  static File in_memory();
  // These two are only for reading and mapping. The first has a descriptor of its own.
  static File part_of(int descriptor, u64 offset, u64 size);
  static File of_bytes(std::span<const std::byte> bytes);

  // Where a file that is no whole one lies.
  struct Part {
    u64 offset = 0;
    u64 size = 0;
    const std::byte* memory = nullptr;  // Instead of a descriptor.
  };
  const std::optional<Part>& part() const { return part_; }

  File duplicate(const fs::path& new_name = {}) const;
  // A path that leads to this file even when it has no name.
  fs::path own_path() const;
  void close();
  bool is_open() const { return fd_ >= 0 || part_; }
  int descriptor() const { return fd_; }
  const fs::path& name() const { return name_; }

  struct stat status() const;
  u64 size() const { return status().st_size; }
  FileId id() const;
  u64 free_space() const;

  // Fills the buffer unless the file ends first. Returns the bytes read.
  size_t read_at(u64 offset, void* to, size_t size) const;
  void read_exactly(u64 offset, void* to, size_t size) const;
  // Returns what one read gives: 0 at the end.
  size_t read_some(void* to, size_t size) const;
  bool readable_within(int milliseconds) const;
  // The first offset from here on that is not in a hole, or the largest u64.
  u64 next_data(u64 offset) const;
  u64 next_hole(u64 offset) const;

  void write_at(u64 offset, const void* from, size_t size) const;
  void resize(u64 size) const;
  // Gives the range disk blocks, so that a store through a map cannot raise SIGBUS.
  void allocate(u64 offset, u64 size) const;
  void sync() const;

  // Hints for the page cache. The last two throw if the disk has failed a write.
  void expect_scan() const;
  void will_read(u64 offset, u64 size) const;
  void start_writeback(u64 offset, u64 size) const;
  void drop_cache(u64 offset, u64 size) const;  // Waits for the range's writeback first.

  // Locks on bytes. They belong to the open file description, so they exclude
  // other threads' Files too, and no other descriptor's close drops them.
  void lock(u64 byte, bool shared = false, u64 bytes = 1) const;
  bool try_lock(u64 byte) const;
  void unlock(u64 byte, u64 bytes = 1) const noexcept;
  // How many exclusive locks others hold in the range.
  u64 count_locks(u64 first_byte, u64 bytes) const;

 private:
  File(int descriptor, fs::path name) : fd_(descriptor), name_(std::move(name)) {}
  void write_back(u64 offset, u64 size, unsigned flags) const;

  int fd_ = -1;
  fs::path name_;
  std::optional<Part> part_;
};

File copy_to_memory(const File& file);

class ByteLock : Pinned {
 public:
  ByteLock(const File& file, u64 byte, bool shared = false) : file_(file), byte_(byte) {
    file.lock(byte, shared);
  }
  // Stops waiting, and throws, once `cancel` is set. It may be null.
  ByteLock(const File& file, u64 byte, const std::atomic<bool>* cancel);
  ~ByteLock() { file_.unlock(byte_); }

 private:
  const File& file_;
  u64 byte_;
};

}  // namespace bitsieve
