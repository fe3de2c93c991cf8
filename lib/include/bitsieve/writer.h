#pragma once

#include <bitsieve/info.h>
#include <bitsieve/input.h>
#include <bitsieve/keys.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

namespace bitsieve {

// Changes a file in place, beside any number of other writers and readers. Safe from any number of
// threads, but for close(). A child of fork() must open its own.
//
// An add that has returned is visible to every reader, and durable after sync() or close(). If it
// throws, any of its keys may have been added. A counting filter or a tally cannot take a batch
// twice, so there it is all or nothing; if the disk fails half way, Info::interrupted says so.
//
// For a `ranges` file, each call makes a copy with its changes, all or none, and every reader moves
// to that. So give it whole batches.
class BITSIEVE_API Writer {
 public:
  // Recovers the file first if a writer has died.
  [[nodiscard]] static Writer open(const std::filesystem::path& file,
                                   const Resources& resources = {});
  Writer(Writer&& other) noexcept;
  Writer& operator=(Writer&& other) noexcept;
  // Closes the file, but cannot report a failure to.
  ~Writer();

  // A `bloom` file, a bitmap and a tally grow; the other kinds throw ErrorCode::full.
  void add(Key key);
  void add(Keys keys);
  // Keys become visible whenever the input pauses; in a counting filter, a tally or `ranges`, at
  // its end.
  InputStats add(const Input& input);
  void add_range(Key first, Key last);

  // Adds, and says whether the key was new. Of all threads and processes that call these or dedup()
  // with one key, exactly one hears yes, or none if it is a false positive. In a batch that is its
  // first occurrence. A bad key changes nothing; after another failure, `fresh` has what was added.
  // Not for `ranges`.
  [[nodiscard]] bool add_new(Key key);
  void add_new(Keys keys, Hits fresh);

  // For a counting filter, a bitmap or `ranges`. All keys are checked first: if one is bad or
  // absent, nothing changes.
  void remove(Key key);
  void remove(Keys keys);
  InputStats remove(const Input& input);

  // Prints the lines whose key is new, then adds them. Two processes that dedup with one file never
  // print the same key; a crash may repeat lines and never drops one. A line counts as printed once
  // `out` has returned.
  InputStats dedup(const Input& input, const Sink& out);

  // Both throw if the file has been replaced or removed, since the changes are then not in what has
  // its name.
  void sync();
  // The last writer to close seals the file.
  void close();

  [[nodiscard]] Info info() const;

 private:
  class Impl;
  explicit Writer(std::unique_ptr<Impl> impl);
  Impl& impl() const;

  std::unique_ptr<Impl> impl_;
};

// Copies `source`, verifies the copy, and replaces `file` with it in one step. `source` may be
// packed, a pipe, or "-". To replace a file that has another key rule, `key` must name the new one.
// With `expect`, the copy must have that content id.
BITSIEVE_API Info install(const std::filesystem::path& source, const std::filesystem::path& file,
                          std::uint64_t min_keys = 0, const Resources& resources = {},
                          std::optional<KeyRule> key = {},
                          const std::optional<std::string>& expect = {});

}  // namespace bitsieve
