#pragma once

#include <bitsieve/detail/shortcut.h>
#include <bitsieve/info.h>
#include <bitsieve/input.h>
#include <bitsieve/keys.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace bitsieve {

struct OpenOptions {
  // Moves on to a new file when the path comes to name one. A thread of the library's notices that
  // within about 10 ms, and verifies the file first. If it is damaged or has another key rule, the
  // old one stays in use, and the next lookup passes the reason to `on_rejected`, once.
  bool follow = false;
  std::function<void(const Error&)> on_rejected = {};
  Resources resources = {};
  // If false, no thread is started, and only query() and refresh() follow.
  bool in_background = true;
};

enum class Print {
  lines,    // The selected lines, unchanged.
  answers,  // For every line "1", "0", or "?" if it has no valid key.
  nothing,
  counts,  // For each input "NAME:COUNT", of its selected lines.
};

struct QueryOptions {
  bool invert = false;  // Selects the lines whose key is absent.
  Print print = Print::lines;
  bool stop_at_first = false;
  bool with_name = false;  // Puts "NAME:" and "NUMBER:" before each line, as grep does.
  bool with_line_number = false;
};

// A read-only view of a filter file, safe from any number of threads. It takes no lock, needs no
// write permission, and sees each add as soon as that add has returned, also where the add makes a
// new file: for the `ranges` kind, and in the lower layer of an overlay.
//
// A page is checked when an answer first depends on it, so a lookup can throw ErrorCode::damaged.
// A key that does not fit the key rule throws ErrorCode::bad_key; blank text is simply absent.
class BITSIEVE_API Filter {
 public:
  // Reads only the header, whatever the file's size.
  [[nodiscard]] static Filter open(const std::filesystem::path& file,
                                   const OpenOptions& options = {});
  // A filter inside another file, or in memory, with the same checks. It is used in place if it
  // starts at a multiple of 64 bytes, and else copied. The descriptor may be closed afterwards; the
  // bytes must last as long as the Filter, unchanged. Neither can be followed.
  [[nodiscard]] static Filter open(int descriptor, std::uint64_t offset, std::uint64_t size,
                                   const OpenOptions& options = {});
  [[nodiscard]] static Filter from_bytes(std::span<const std::byte> bytes,
                                         const OpenOptions& options = {});
  template <ByteRange Range>
  [[nodiscard]] static Filter from_bytes(Range& bytes, const OpenOptions& options = {}) {
    return from_bytes(std::as_bytes(std::span(std::ranges::data(bytes), std::ranges::size(bytes))),
                      options);
  }

  [[nodiscard]] BITSIEVE_INLINE bool contains(Key key) const {
    if (key.is_text()) return contains_text(key.text());
    bool hit = false;
    if (!key.is_negative() && (fixed_ != nullptr ? fixed_->answer(key.bits(), hit)
                                                 : detail::answer_from(*current_, key.bits(), hit)))
        [[likely]]
      return hit;
    return contains_integer(key.bits(), key.is_negative());
  }
  // Faster for each key. `hits` has the size of `keys`. It runs on the calling thread
  // unless the options name a number of threads. A large batch on a file beyond the memory budget
  // is grouped, so that the file is read in order.
  void contains(Keys keys, Hits hits) const;

  // Answers for files of keys, on all threads and in input order. Whenever the input pauses,
  // `out` gets all the answers so far.
  InputStats query(const Input& input, const QueryOptions& options, const Sink& out) const;
  // The same, with each key as one line.
  InputStats query(std::span<const std::string> keys, const Input& reporting,
                   const QueryOptions& options, const Sink& out) const;

  // With `follow`: looks for a swap now, and returns once that is in use or has been rejected.
  void refresh() const;
  // Why the file that the path names is not in use. Nothing if it is, or has not been looked at
  // yet.
  [[nodiscard]] std::optional<Error> rejection() const;

  [[nodiscard]] Info info() const;
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] KeyRule key_rule() const;
  // The same for two Filters of one file, on any machine and however writers change it, and
  // different once the file has been replaced.
  [[nodiscard]] std::string identity() const;

 private:
  class Impl;
  friend struct FilterAccess;

  explicit Filter(std::shared_ptr<const Impl> impl);
  // Their arguments go in registers, which for one key is most of the time saved.
  bool contains_text(std::string_view text) const;
  bool contains_integer(std::uint64_t bits, bool negative) const;

  const detail::Shortcut* fixed_;  // Null if the file may come to be another.
  const std::atomic<const detail::Shortcut*>* current_;
  std::shared_ptr<const Impl> impl_;
};

// When someone truncates a mapped file, the kernel sends its users SIGBUS. This installs a
// handler that prints "PROGRAM: ..." and ends the process with `status` instead.
BITSIEVE_API void exit_on_truncation(const char* program, int status);

}  // namespace bitsieve
