#include "os/new_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <random>

#include "base/message.h"

namespace bitsieve {
namespace {

// Also resolves a link whose target does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code not_a_link;
  for (int i = 0; i < kMostLinks; ++i) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
  errno = ELOOP;
  fail_system(path, "write");
}

fs::path unused_name(const fs::path& folder) {
  std::random_device random;
  return folder / concat(".bitsieve-", random(), random());
}

// Keeps Ctrl-C from landing between the link and the rename, where it would leave a file behind.
class SignalPause {
 public:
  SignalPause() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalPause(const SignalPause&) = delete;
  SignalPause& operator=(const SignalPause&) = delete;
  ~SignalPause() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

NewFile::NewFile(const fs::path& destination, bool allow_unnamed)
    : target_(fs::absolute(follow_links(destination))), folder_(target_.parent_path()) {
  // An unnamed file gets its name through /proc.
  const bool unnamed = allow_unnamed && ::access("/proc/self/fd", X_OK) == 0;
  int fd = unnamed ? ::open(folder_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
  if (!unnamed || (fd < 0 && errno == EOPNOTSUPP)) {
    temporary_name_ = unused_name(folder_);
    struct stat old {};
    const mode_t mode = ::stat(target_.c_str(), &old) == 0 ? old.st_mode & 0666 : 0666;
    fd = ::open(temporary_name_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  }
  if (fd < 0) fail_system(destination, "write");
  file_ = File(fd, destination);
}

NewFile::~NewFile() {
  if (!temporary_name_.empty()) ::unlink(temporary_name_.c_str());
}

void NewFile::require_space(u64 bytes) const {
  const u64 room = file_.free_space();
  if (bytes > room) {
    fail(ErrorCode::io, file_.name(), ": no space: it needs ", size_text(bytes),
         " and its filesystem has ", size_text(room), " free");
  }
}

bool NewFile::link_as(const fs::path& name) const {
  const fs::path self = temporary_name_.empty()
                            ? fs::path(concat("/proc/self/fd/", file_.descriptor()))
                            : temporary_name_;
  if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) return true;
  if (errno != EEXIST) fail_system(file_.name(), "create");
  return false;
}

void NewFile::replace() {
  struct stat old {};
  if (::stat(target_.c_str(), &old) == 0) {
    // Only root may give a file away; others can still keep its group.
    if (::fchown(file_.descriptor(), old.st_uid, old.st_gid) != 0) {
      std::ignore = ::fchown(file_.descriptor(), -1, old.st_gid);
    }
    if (::fchmod(file_.descriptor(), old.st_mode & 0777) != 0) fail_system(target_, "set the mode");
  }
  {
    const SignalPause pause;
    while (temporary_name_.empty()) {
      if (const fs::path name = unused_name(folder_); link_as(name)) temporary_name_ = name;
    }
    if (::rename(temporary_name_.c_str(), target_.c_str()) != 0) fail_system(target_, "replace");
    temporary_name_.clear();
  }
  sync_folder();
}

bool NewFile::create() {
  // Filesystems without unnamed files often lack hard links too.
  if (!temporary_name_.empty() && ::renameat2(AT_FDCWD, temporary_name_.c_str(), AT_FDCWD,
                                              target_.c_str(), RENAME_NOREPLACE) == 0) {
    temporary_name_.clear();
  } else if (!link_as(target_)) {
    return false;
  }
  sync_folder();
  return true;
}

void NewFile::sync_folder() const {
  const File folder = File::open(folder_, O_RDONLY | O_DIRECTORY);
  if (::fsync(folder.descriptor()) != 0 && errno != EINVAL) fail_system(folder_, "save to disk");
}

void WriteBehind::advance(u64 end, u64 bytes) {
  constexpr u64 kStep = 4 * kMiB;
  std::unique_lock lock(mutex_);
  written_ += bytes;
  const bool crowded = written_ > cache_room_ / 2;
  end -= end % kStep;
  if (end <= started_ || !(durable_ || crowded)) return;
  const u64 start = std::exchange(started_, end);
  const u64 in_flight = std::clamp(cache_room_ / 2 / kStep * kStep, kStep, 16 * kStep);
  const u64 drop_from = dropped_;
  if (crowded && end > in_flight) dropped_ = std::max(dropped_, end - in_flight);
  const u64 drop_to = dropped_;
  lock.unlock();
  file_.start_writeback(start, end - start);
  if (drop_to > drop_from) file_.drop_cache(drop_from, drop_to - drop_from);
}

}  // namespace bitsieve
