// The bytes of one input, unpacked and decoded.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "os/file.h"

namespace bitsieve {

class Stream : Pinned {
 public:
  virtual ~Stream() = default;

  // Waits for at least one byte; 0 is the end. `size` is at least 16.
  virtual size_t read(char* to, size_t size) = 0;
  // False if a read would have to wait longer than this.
  virtual bool ready(int milliseconds) = 0;
};

// A file or a pipe as it is.
class FileStream final : public Stream {
 public:
  // "-" is standard input. A read that is waiting calls `check` now and then, which may throw.
  FileStream(const fs::path& path, std::function<void()> check);

  size_t read(char* to, size_t size) override;
  bool ready(int milliseconds) override;

  const std::shared_ptr<const File>& file() const { return file_; }
  // Zero unless it is a regular file, whose bytes can be read at any offset.
  u64 size() const { return size_; }
  u64 position() const { return position_; }
  void seek(u64 position) { position_ = position; }

 private:
  std::shared_ptr<const File> file_;
  std::function<void()> check_;
  u64 size_ = 0;
  u64 position_ = 0;
};

// Holds what has been read from a stream and not used yet.
class Lookahead final : public Stream {
 public:
  explicit Lookahead(Stream& source) : source_(source) {}

  size_t read(char* to, size_t size) override;
  bool ready(int milliseconds) override {
    return ended_ || !held().empty() || source_.ready(milliseconds);
  }

  std::string_view held() const { return std::string_view(bytes_).substr(used_); }
  void consume(size_t size) { used_ += size; }
  // Reads up to `size` bytes more. False at the end.
  bool fill(size_t size = 128 * kKiB);
  // Waits for more only while what has come could be the start of `prefix`, so a co-process that
  // sends one short line gets its answer.
  bool starts_with(std::string_view prefix);
  // Waits for so many bytes. False if the source ends first.
  bool hold(size_t size);
  bool has_ended() const { return ended_; }
  Stream& source() const { return source_; }

 private:
  Stream& source_;
  std::string bytes_;
  size_t used_ = 0;
  bool ended_ = false;  // A terminal reports its end only once.
};

inline constexpr const char* kCutShort = "the archive is cut short; fetch or pack it again";
inline constexpr const char* kWorkbook =
    "this is an Excel or other workbook; save its sheet as CSV, and pick a <column NAME> of that";

// These return null if the source needs nothing done. `name` is for messages.
std::unique_ptr<Stream> open_archive(Lookahead& source, const fs::path& name);
// Of an archive with one file.
std::unique_ptr<Stream> open_zip(Lookahead& source, const fs::path& name);
// Goes by a byte-order mark, or else by `encoding` if it is not empty.
std::unique_ptr<Stream> open_decoder(Lookahead& source, const fs::path& name, std::string encoding);

// Throws for a format that is known and not read.
void refuse_binary(Lookahead& source, const fs::path& name);

}  // namespace bitsieve
