#pragma once

#include <atomic>
#include <functional>

#include "base/message.h"
#include "format/header.h"
#include "os/mapping.h"

namespace bitsieve {

// The bytes that processes lock. Readers take none.
inline constexpr u64 kGateLock = 0;  // Held briefly to open, close, grow or replace the file.
inline constexpr u64 kTurnLock = 1;  // Held from test to change by dedup and by remove.
inline constexpr u64 kFirstStripeLock = 16;  // See StoreLocks.
inline constexpr unsigned kStripes = 4;
inline constexpr u64 kFirstWriterLock = 1024;  // Each live writer holds one byte from here on.
inline constexpr u64 kMaxWriters = 1 << 16;

inline u64 count_writers(const File& file) {
  return file.count_locks(kFirstWriterLock, kMaxWriters);
}

// The options of `import` that most likely read a regular file; empty if none would.
std::string guess_import_options(const File& file);

// Opens a filter file without blocking on a FIFO. Throws ErrorCode::not_a_filter for any other.
File open_filter_file(const fs::path& path, bool writable);

// An open file and its mapped header.
class HeaderPage {
 public:
  HeaderPage(File file, bool writable);

  const fs::path& name() const { return name_; }
  const File& file() const { return file_; }
  // Lets go of the descriptor, for a job that holds hundreds of files and needs no new segments.
  void close_file() { file_.close(); }
  bool writable() const { return writable_; }
  const Header& header() const { return header_; }
  u8* bytes() const { return mapping_.data(); }

  u64 word(Word which) const {
    const std::optional<u64> value = decode_word(which, stored(which).load());
    if (!value) damaged("the header word at byte ", static_cast<u32>(which), " fails its check");
    return *value;
  }
  void set_word(Word which, u64 value) const { stored(which).store(encode_word(which, value)); }
  // Atomically replaces the value v by change(v), and returns v.
  u64 update_word(Word which, const std::function<u64(u64)>& change) const;

  // This process's own lock cannot be seen through the descriptor that holds it.
  void set_own_writer(bool joined) { own_writer_ = joined; }
  u64 live_writers() const {
    return (own_writer_ ? 1 : 0) + (file_.is_open() ? count_writers(file_) : 0);
  }
  State state() const;

  template <class... Pieces>
  [[noreturn]] void damaged(const Pieces&... pieces) const {
    fail(ErrorCode::damaged, name_, ": damaged: ", pieces...,
         "; restore the file or build it again");
  }

  // Runs a decoder of the format, and adds the file's name to what it throws.
  template <class Decode>
  auto decoding(Decode decode) const {
    try {
      return decode();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::damaged) damaged(error.what());
      fail(error.code(), name_, ": ", error.what());
    }
  }

  std::atomic_ref<u64> stored(Word which) const {
    return std::atomic_ref(*reinterpret_cast<u64*>(bytes() + static_cast<u32>(which)));
  }

 private:
  File file_;
  fs::path name_;
  bool writable_;
  bool own_writer_ = false;
  Mapping mapping_;
  Header header_;
};

}  // namespace bitsieve
