#pragma once

#include <bitsieve/info.h>
#include <bitsieve/input.h>
#include <bitsieve/keys.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace bitsieve {

struct OpenOptions {
  // Moves on to a new file when the path comes to name one, within about 10 ms. The new file is
  // verified first. If it is damaged or has another key rule, the old one stays in use and
  // `on_rejected` gets the reason, once.
  bool follow = false;
  std::function<void(const Error&)> on_rejected = {};
  Resources resources = {};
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
  static Filter open(const std::filesystem::path& file, const OpenOptions& options = {});

  bool contains(Key key) const {
    return key.is_text() ? contains_text(key.text())
                         : contains_integer(key.bits(), key.is_negative());
  }
  // Many times faster for each key. `hits` has the size of `keys`. It runs on the calling thread
  // unless the options name a number of threads. A large batch on a file beyond the memory budget
  // is grouped, so that the file is read in order.
  void contains(Keys keys, std::span<bool> hits) const;

  // Answers for files of keys, on all threads and in input order. Whenever the input pauses,
  // `out` gets all the answers so far.
  InputStats query(const Input& input, const QueryOptions& options, const Sink& out) const;
  // The same, with each key as one line.
  InputStats query(std::span<const std::string> keys, const Input& reporting,
                   const QueryOptions& options, const Sink& out) const;

  Info info() const;
  Kind kind() const;
  KeyRule key_rule() const;
  // The same for two Filters of one file, on any machine and however writers change it, and
  // different once the file has been replaced.
  std::string identity() const;

 private:
  class Impl;
  friend struct FilterAccess;

  explicit Filter(std::shared_ptr<const Impl> impl);
  // Their arguments go in registers, which for one key is most of the time saved.
  bool contains_text(std::string_view text) const;
  bool contains_integer(std::uint64_t bits, bool negative) const;

  std::shared_ptr<const Impl> impl_;
};

// When someone truncates a mapped file, the kernel sends its users SIGBUS. This installs a
// handler that prints "PROGRAM: ..." and ends the process with `status` instead.
BITSIEVE_API void exit_on_truncation(const char* program, int status);

}  // namespace bitsieve
