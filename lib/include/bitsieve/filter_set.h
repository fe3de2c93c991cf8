// Which of many files, or of the lists in a labelled file, hold a key.
#pragma once

#include <bitsieve/filter.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace bitsieve {

struct Matches {
  std::shared_ptr<const std::vector<std::string>> names;  // All that there are, in byte order.
  std::vector<std::uint64_t> offsets = {0};               // One more than there are keys.
  std::vector<std::uint32_t> indices = {};

  // The places in `names` of those that hold this key, in order.
  std::span<const std::uint32_t> operator[](std::size_t key) const {
    return std::span(indices).subspan(offsets[key], offsets[key + 1] - offsets[key]);
  }
};

struct WhichOptions {
  // `lines` prints "NAME,NAME<TAB>record", and `counts` "COUNT<TAB>NAME" for every name. A comma, a
  // backslash and what printable() escapes are written as \xNN in a name. It has no `answers`.
  Print print = Print::lines;
  bool stop_at_first = false;
};

// Files of any kinds and key rules, each as a Filter would open it. Safe from any number of
// threads.
//
// A labelled file stands for its lists. Any other is named after its path, without the folders and
// the last extension, and two such must not have one name. A key that does not fit a file's rule is
// absent from it, and one that fits no file's is a bad key.
class BITSIEVE_API FilterSet {
 public:
  // It keeps no descriptor open if the files are many.
  [[nodiscard]] static FilterSet open(const std::vector<std::filesystem::path>& files,
                                      const OpenOptions& options = {});

  // These two are in byte order.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::vector<std::string> which(Key key) const;
  // On the calling thread, unless the options name a number of threads.
  [[nodiscard]] Matches which(Keys keys) const;

  // As Filter::query(), for the records that any file holds.
  InputStats which(const Input& input, const WhichOptions& options, const Sink& out) const;
  InputStats which(std::span<const std::string> keys, const Input& reporting,
                   const WhichOptions& options, const Sink& out) const;

  // Of each file.
  [[nodiscard]] std::vector<KeyRule> key_rules() const;
  // As a Filter's, for all the files, and for the first whose last swap was rejected.
  void refresh() const;
  [[nodiscard]] std::optional<Error> rejection() const;

 private:
  class Impl;
  explicit FilterSet(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const Impl> impl_;
};

}  // namespace bitsieve
