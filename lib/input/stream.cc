#include "input/stream.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace bitsieve {

FileStream::FileStream(const fs::path& path, std::function<void()> check)
    : file_(std::make_shared<File>(path == "-" ? File::standard_input()
                                               : File::open(path, O_RDONLY))),
      check_(std::move(check)) {
  const int fd = file_->descriptor();
  const struct stat status = file_->status();
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    size_ = status.st_size;
    // Standard input may have been read in part, and whoever reads it next must find it used up.
    position_ = ::lseek(fd, 0, SEEK_CUR);
    ::lseek(fd, 0, SEEK_END);
    file_->expect_scan();
  } else if (S_ISFIFO(status.st_mode)) {
    ::fcntl(fd, F_SETPIPE_SZ, static_cast<int>(kMiB));  // So the writer runs on during a batch.
  }
}

size_t FileStream::read(char* to, size_t size) {
  constexpr int kStopCheckMilliseconds = 50;
  while (!ready(kStopCheckMilliseconds)) check_();
  const size_t got = size_ != 0 ? file_->read_at(position_, to, size) : file_->read_some(to, size);
  position_ += got;
  return got;
}

bool FileStream::ready(int milliseconds) {
  return size_ != 0 || file_->readable_within(milliseconds);
}

size_t Lookahead::read(char* to, size_t size) {
  if (held().empty()) return ended_ ? 0 : source_.read(to, size);
  const size_t got = held().copy(to, size);
  consume(got);
  return got;
}

bool Lookahead::fill(size_t size) {
  if (ended_) return false;
  bytes_.erase(0, std::exchange(used_, 0));
  const size_t before = bytes_.size();
  bytes_.resize(before + size);
  bytes_.resize(before + source_.read(bytes_.data() + before, size));
  ended_ = bytes_.size() == before;
  return !ended_;
}

bool Lookahead::hold(size_t size) {
  while (held().size() < size && fill()) continue;
  return held().size() >= size;
}

bool Lookahead::starts_with(std::string_view prefix) {
  while (held().size() < prefix.size() && prefix.starts_with(held()) && fill(kPageBytes)) continue;
  return held().starts_with(prefix);
}

}  // namespace bitsieve
