#include "os/file.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <sys/mman.h>
#include <cerrno>
#include <random>
#include <system_error>
#include <thread>
#include <vector>

#include "base/message.h"

namespace bitsieve {
namespace {

constexpr std::string_view kInMemory = "(memory)";

template <class Call>
auto retry(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

template <class Call>
auto insist(const File& file, const char* action, Call call) {
  const auto result = retry(call);
  if (result < 0) fail_system(file.name(), action);
  return result;
}

off_t signed_offset(u64 n) {
  return static_cast<off_t>(n);
}

struct flock byte_range(int type, u64 first, u64 bytes) {
  struct flock range {};
  range.l_type = static_cast<std::int16_t>(type);
  range.l_whence = SEEK_SET;
  range.l_start = signed_offset(first);
  range.l_len = signed_offset(bytes);
  return range;
}

}  // namespace

void fail_system(const fs::path& path, std::string_view action) {
  const int number = errno;
  throw Error(ErrorCode::io, path, 0,
              phrase("cannot {}: {}", action, std::generic_category().message(number)), number);
}

void check_cancel(const std::atomic<bool>* cancel) {
  if (cancel != nullptr && *cancel) throw Error(ErrorCode::io, "interrupted", ECANCELED);
}

bool is_mostly_holes(const struct stat& status) {
  return status.st_blocks * 512 < status.st_size / 8;
}

fs::path unused_name(const fs::path& folder) {
  std::random_device random;
  return folder / phrase(".bitsieve-{}{}", random(), random());
}

std::optional<FileId> file_id(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

u64 fork_count() {
  static u64 forks = 0;
  static const int kWatching = ::pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks + kWatching;
}

File& File::operator=(File&& other) noexcept {
  std::swap(fd_, other.fd_);
  std::swap(name_, other.name_);
  std::swap(part_, other.part_);
  return *this;
}

File File::try_open(const fs::path& path, int flags, mode_t mode, const fs::path& name) {
  // Free standard numbers are filled first: another thread may write to one before it is moved.
  std::vector<File> fillers;
  for (int fd = 0; (flags & O_ACCMODE) != O_RDONLY && fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) fillers.push_back({::open("/", O_PATH | O_CLOEXEC), {}});
  }
  File file(retry([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); }), name);
  return file.is_open() && file.fd_ <= STDERR_FILENO ? file.duplicate() : std::move(file);
}

File File::open(const fs::path& path, int flags) {
  File file = try_open(path, flags, 0666, path);
  if (!file.is_open()) fail_system(path, "open");
  return file;
}

File File::standard_input() {
  const int fd = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  if (fd < 0) fail_system(kStandardInput, "read");
  return {fd, kStandardInput};
}

File File::temporary(const fs::path& folder) {
  const fs::path name = folder / "(temporary file)";
  File file = try_open(folder, O_TMPFILE | O_RDWR, 0600, name);
  if (!file.is_open() && errno == EOPNOTSUPP) {
    const fs::path named = unused_name(folder);
    file = try_open(named, O_CREAT | O_EXCL | O_RDWR, 0600, name);
    if (file.is_open()) ::unlink(named.c_str());
  }
  if (!file.is_open())
    fail_system(folder, phrase("make a temporary file (<temp-dir> chooses another folder)"));
  return file;
}

File File::in_memory() {
  const File file(::memfd_create("bitsieve", MFD_CLOEXEC), kInMemory);
  if (!file.is_open()) fail_system(file.name(), "create");
  return file.duplicate();
}

File File::part_of(int descriptor, u64 offset, u64 size) {
  File file(::fcntl(descriptor, F_DUPFD_CLOEXEC, 3), phrase("(descriptor {})", descriptor));
  if (!file.is_open()) fail_system(file.name(), "open");
  const u64 whole = file.size();
  if (!S_ISREG(file.status().st_mode) || offset > whole || size > whole - offset)
    fail(ErrorCode::invalid_argument, file.name(),
         "is no regular file with {} bytes from byte {} on", size, offset);
  // A whole file may still grow.
  if (size != whole) file.part_ = {offset, size};
  return file;
}

File File::of_bytes(std::span<const std::byte> bytes) {
  File file(-1, kInMemory);
  file.part_ = {0, bytes.size(), bytes.data()};
  return file;
}

File copy_to_memory(const File& file) {
  const File copy = File::in_memory();
  std::vector<char> piece(256 * kKiB);
  for (u64 at = 0, size = file.size(); at < size; at += piece.size())
    copy.write_at(at, piece.data(), file.read_at(at, piece.data(), piece.size()));
  return copy.duplicate(file.name());
}

fs::path File::own_path() const {
  return phrase("/proc/self/fd/{}", fd_);
}

File File::duplicate(const fs::path& new_name) const {
  const int fd = insist(*this, "open", [&] { return ::fcntl(fd_, F_DUPFD_CLOEXEC, 3); });
  return {fd, new_name.empty() ? name_ : new_name};
}

void File::close() {
  if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

struct stat File::status() const {
  struct stat status {};
  if (part_) {
    status.st_mode = S_IFREG;
    status.st_size = signed_offset(part_->size);
    status.st_blocks = signed_offset(ceil_div(part_->size, 512));
  } else if (::fstat(fd_, &status) != 0) {
    fail_system(name_, "examine");
  }
  return status;
}

FileId File::id() const {
  const struct stat now = status();
  return {now.st_dev, now.st_ino};
}

u64 File::free_space() const {
  struct statvfs status {};
  // Some filesystems report no size at all; a write is then the only way to know.
  if (::fstatvfs(fd_, &status) != 0 || status.f_blocks == 0) return kMaxU64;
  return u64{status.f_bavail} * status.f_frsize;
}

size_t File::read_at(u64 offset, void* to, size_t size) const {
  if (part_) {
    size = std::min<u64>(size, part_->size - std::min(offset, part_->size));
    if (part_->memory != nullptr && size != 0) std::memcpy(to, part_->memory + offset, size);
    if (part_->memory != nullptr) return size;
    offset += part_->offset;
  }
  size_t done = 0;
  while (done < size) {
    const ssize_t n = insist(*this, "read", [&] {
      return ::pread(fd_, static_cast<char*>(to) + done, size - done, signed_offset(offset + done));
    });
    if (n == 0) break;
    done += n;
  }
  return done;
}

void File::read_exactly(u64 offset, void* to, size_t size) const {
  if (read_at(offset, to, size) != size) fail(ErrorCode::io, name_, "shrank while it was read");
}

size_t File::read_some(void* to, size_t size) const {
  for (;;) {
    const ssize_t n = retry([&] { return ::read(fd_, to, size); });
    if (n >= 0) return n;
    if (errno != EAGAIN) fail_system(name_, "read");
    readable_within(-1);
  }
}

bool File::readable_within(int milliseconds) const {
  pollfd wanted{fd_, POLLIN, 0};
  return retry([&] { return ::poll(&wanted, 1, milliseconds); }) != 0;
}

u64 File::next_data(u64 offset) const {
  if (part_) return offset;
  const off_t found = ::lseek(fd_, signed_offset(offset), SEEK_DATA);
  if (found >= 0) return found;
  return errno == ENXIO ? kMaxU64 : offset;
}

u64 File::next_hole(u64 offset) const {
  const off_t found = ::lseek(fd_, signed_offset(offset), SEEK_HOLE);
  return found > signed_offset(offset) ? found : kMaxU64;
}

void File::write_at(u64 offset, const void* from, size_t size) const {
  for (size_t done = 0; done < size;) {
    done += insist(*this, "write", [&] {
      return ::pwrite(fd_, static_cast<const char*>(from) + done, size - done,
                      signed_offset(offset + done));
    });
  }
}

void File::resize(u64 size) const {
  insist(*this, "resize", [&] { return ::ftruncate(fd_, signed_offset(size)); });
}

void File::allocate(u64 offset, u64 size) const {
  // Not posix_fallocate: where it must imitate the call, it overwrites other writers' bytes.
  const int result =
      retry([&] { return ::fallocate(fd_, 0, signed_offset(offset), signed_offset(size)); });
  if (result != 0 && errno != EOPNOTSUPP) fail_system(name_, "allocate space");
}

void File::sync() const {
  insist(*this, "save to disk", [&] { return ::fdatasync(fd_); });
}

void File::expect_scan() const {
  ::posix_fadvise(fd_, 0, 0, POSIX_FADV_SEQUENTIAL);
}

void File::will_read(u64 offset, u64 size) const {
  ::posix_fadvise(fd_, signed_offset(offset), signed_offset(size), POSIX_FADV_WILLNEED);
}

// This may be the only report of a failed write: fdatasync would no longer see it.
void File::write_back(u64 offset, u64 size, unsigned flags) const {
  const int result = retry(
      [&] { return ::sync_file_range(fd_, signed_offset(offset), signed_offset(size), flags); });
  if (result != 0 && errno != ENOSYS && errno != EOPNOTSUPP) fail_system(name_, "write");
}

void File::start_writeback(u64 offset, u64 size) const {
  write_back(offset, size, SYNC_FILE_RANGE_WRITE);
}

void File::drop_cache(u64 offset, u64 size) const {
  write_back(offset, size,
             SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
  ::posix_fadvise(fd_, signed_offset(offset), signed_offset(size), POSIX_FADV_DONTNEED);
}

void File::lock(u64 byte, bool shared, u64 bytes) const {
  struct flock range = byte_range(shared ? F_RDLCK : F_WRLCK, byte, bytes);
  insist(*this, "lock", [&] { return ::fcntl(fd_, F_OFD_SETLKW, &range); });
}

bool File::try_lock(u64 byte) const {
  struct flock range = byte_range(F_WRLCK, byte, 1);
  if (::fcntl(fd_, F_OFD_SETLK, &range) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) fail_system(name_, "lock");
  return false;
}

void File::unlock(u64 byte, u64 bytes) const noexcept {
  struct flock range = byte_range(F_UNLCK, byte, bytes);
  ::fcntl(fd_, F_OFD_SETLK, &range);
}

u64 File::count_locks(u64 first_byte, u64 bytes) const {
  if (bytes == 0 || part_) return 0;
  struct flock range = byte_range(F_RDLCK, first_byte, bytes);
  if (::fcntl(fd_, F_OFD_GETLK, &range) != 0) fail_system(name_, "examine locks");
  if (range.l_type == F_UNLCK) return 0;
  // The kernel names any one of the locks, so the rest may lie on either side of it.
  const u64 end = first_byte + bytes;
  const u64 from = std::max<u64>(range.l_start, first_byte);
  const u64 to = range.l_len == 0 ? end : std::min<u64>(range.l_start + range.l_len, end);
  return 1 + count_locks(first_byte, from - first_byte) + count_locks(to, end - to);
}

ByteLock::ByteLock(const File& file, u64 byte, const std::atomic<bool>* cancel)
    : file_(file), byte_(byte) {
  using namespace std::chrono_literals;
  if (cancel == nullptr) file.lock(byte);
  // The signal that sets the flag may go to another thread, and then ends no wait in the kernel.
  for (auto pause = 20us; cancel != nullptr && !file.try_lock(byte);
       pause = std::min(2 * pause, 2000us)) {
    check_cancel(cancel);
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace bitsieve
