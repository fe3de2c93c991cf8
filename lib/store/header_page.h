#pragma once

#include <algorithm>
#include <atomic>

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
inline constexpr u64 kWriterLocks = 1 << 16;
// The last of those bytes, each of which goes with two flags in the header.
inline constexpr u64 kMaxWriters = (static_cast<u32>(Word::first_key_count) - kFlagsAt) * 4;
inline constexpr u64 kFirstFlaggedLock = kFirstWriterLock + kWriterLocks - kMaxWriters;

enum class Flag : u8 {
  busy = 1,      // The writer is marking or changing pages.
  counting = 2,  // It has begun a change of counts, or in another kind one with plain stores.
};

// The epoch of a file that is replaced by a change of its keys, at the moment of the rename.
constexpr bool is_being_succeeded(u64 epoch) {
  return epoch % 4 == 2;
}

inline u64 count_writers(const File& file) {
  return file.count_locks(kFirstWriterLock, kWriterLocks);
}

// Opens a filter file without blocking on a FIFO. Throws ErrorCode::not_a_filter for any other.
File open_filter_file(const fs::path& path, bool writable);
File checked_filter_file(File file);

// An open file and its mapped header.
class HeaderPage {
 public:
  HeaderPage(File file, bool writable);

  const fs::path& name() const { return name_; }
  const File& file() const { return file_; }
  FileId id() const { return id_; }
  bool is_sparse() const { return sparse_; }
  // Whether the file has at least so many bytes. It asks the system only if it had fewer at first.
  bool reaches(u64 bytes) const { return bytes <= first_size_ || bytes <= file_.size(); }
  // Lets go of the descriptor, for a job that holds hundreds of files and needs no new segments.
  void close_file() { file_.close(); }
  bool writable() const { return writable_; }
  const Header& header() const { return header_; }
  u8* bytes() const { return mapping_.data(); }

  u64 word(Word which) const {
    const std::optional<u64> value = decode_word(which, stored(which).load());
    if (!value) damaged("the header word at byte {} fails its check", static_cast<u32>(which));
    return *value;
  }
  void set_word(Word which, u64 value) const { stored(which).store(encode_word(which, value)); }
  // Atomically replaces the value v by change(v), and returns v.
  template <class Change>
  u64 update_word(Word which, Change change) const {
    for (;;) {
      const u64 value = word(which);
      u64 expected = encode_word(which, value);
      const u64 wanted = encode_word(which, std::min<u64>(change(value), kMaxWordValue));
      if (wanted == expected || stored(which).compare_exchange_strong(expected, wanted))
        return value;
    }
  }

  u64 live_writers() const { return file_.is_open() ? count_writers(file_) : 0; }
  State state() const;
  void sync_header() const { mapping_.sync(0, kHeaderBytes); }

  // The voucher while marks may be in memory alone, or 0 if no such voucher can be made.
  u64 cache_voucher() const;
  // Whether every page that a writer has changed is sure to be marked open.
  bool marks_are_complete() const;
  // The byte that holds a writer's flags, and a flag's bit in it.
  std::atomic_ref<u8> flags_of(u64 writer) const {
    return std::atomic_ref(bytes()[kFlagsAt + writer / 4]);
  }
  static u8 bit_of(u64 writer, Flag flag) { return static_cast<u8>(flag) << writer % 4 * 2; }
  // Whether a writer that has this flag raised lives, or with `alive` false, has died.
  bool any_flag(Flag flag, bool alive) const;
  // Whether a writer that has died may have left a change of counts half done, since the notes were
  // last brought up to date.
  bool died_while_counting() const;

  // False once another file has been copied over this one, unless that has the same fixed part.
  bool is_intact() const { return plain(kFixedChecksumAt).load() == fixed_checksum_; }
  [[noreturn]] void overwritten() const;

  template <class... Args>
  [[noreturn]] void damaged(Wording<Args...> wording, const Args&... args) const {
    fail(ErrorCode::damaged, name_, "damaged: {}; restore the file or build it again",
         phrase(wording, args...));
  }

  // Runs a decoder of the format, and adds the file's name to what it throws.
  template <class Decode>
  auto decoding(Decode decode) const {
    try {
      return decode();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::damaged) damaged("{}", error.what());
      throw error.about(name_);
    }
  }

  std::atomic_ref<u64> plain(u32 offset) const {
    return std::atomic_ref(*reinterpret_cast<u64*>(bytes() + offset));
  }
  std::atomic_ref<u64> stored(Word which) const { return plain(static_cast<u32>(which)); }

 private:
  HeaderPage(const struct stat& status, File& file, bool writable);

  File file_;
  fs::path name_;
  FileId id_;
  u64 first_size_;
  bool sparse_;
  bool writable_;
  Mapping mapping_;
  u64 fixed_checksum_;
  Header header_;
  mutable std::atomic<u64> cache_voucher_ = 0;
};

}  // namespace bitsieve
