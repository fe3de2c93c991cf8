#include "os/new_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/message.h"
#include "os/access.h"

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

// Keeps Ctrl-C from landing between the link and the rename, where it would leave a file behind.
class SignalPause : Pinned {
 public:
  SignalPause() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~SignalPause() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

NewFile::NewFile(const fs::path& destination, bool allow_unnamed)
    : target_(fs::absolute(follow_links(destination))), folder_(target_.parent_path()) {
  // An unnamed file gets its name through /proc.
  const bool unnamed = allow_unnamed && ::access("/proc/self/fd", X_OK) == 0;
  if (unnamed) file_ = File::try_open(folder_, O_TMPFILE | O_RDWR, 0666, destination);
  if (!unnamed || (!file_.is_open() && errno == EOPNOTSUPP)) {
    temporary_name_ = unused_name(folder_);
    // The old file may be private.
    const mode_t mode = file_id(target_) ? 0600 : 0666;
    file_ = File::try_open(temporary_name_, O_CREAT | O_EXCL | O_RDWR, mode, destination);
  }
  if (!file_.is_open()) fail_system(destination, "write");
}

NewFile::~NewFile() {
  if (!temporary_name_.empty()) ::unlink(temporary_name_.c_str());
}

void NewFile::require_space(u64 bytes) const {
  const u64 room = file_.free_space();
  if (bytes > room) {
    fail(ErrorCode::io, file_.name(), "no space: it needs {} and its filesystem has {} free",
         size_text(bytes), size_text(room));
  }
}

bool NewFile::link_as(const fs::path& name) const {
  const fs::path self = temporary_name_.empty() ? file_.own_path() : temporary_name_;
  if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) return true;
  if (errno != EEXIST) fail_system(file_.name(), "create");
  return false;
}

void NewFile::replace() {
  copy_access(target_, file_);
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
  const File folder = File::try_open(folder_, O_RDONLY | O_DIRECTORY, 0, folder_);
  // A folder that may be written to but not listed cannot be opened.
  const int result = folder.is_open() ? ::fsync(folder.descriptor()) : ::syncfs(file_.descriptor());
  if (result != 0 && errno != EINVAL) fail_system(folder_, "save to disk");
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
