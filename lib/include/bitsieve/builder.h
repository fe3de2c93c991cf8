#pragma once

#include <bitsieve/info.h>
#include <bitsieve/input.h>
#include <bitsieve/keys.h>
#include <bitsieve/shape.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace bitsieve {

// Makes a filter file from keys, within the memory budget whatever the file's size. The same keys
// and options give the same bytes. Use a Builder from one thread at a time; it starts its own.
class BITSIEVE_API Builder {
 public:
  // Fails at once if `file` exists and is not a filter file.
  explicit Builder(const std::filesystem::path& file, const Shape& shape = Bloom{},
                   const BuildOptions& options = {});
  // One that writes no file. Its result is for bytes().
  [[nodiscard]] static Builder in_memory(const Shape& shape = Bloom{},
                                         const BuildOptions& options = {});
  Builder(Builder&& other) noexcept;
  Builder& operator=(Builder&& other) noexcept;
  ~Builder();

  // Once a call has thrown, the builder refuses every other: a file with some of the keys of a
  // batch would be a silent wrong answer.
  void add(Key key);
  void add(Keys keys);
  // With labels, and before any begin_list(), each file is a list that is named after it.
  InputStats add(const Input& input);
  // Adds every value from `first` to `last`. For the exact kinds.
  void add_range(Key first, Key last);
  // With labels: the keys from now on belong to the list of this name, which may be an earlier one.
  void begin_list(std::string_view name);

  // Replaces the file in one step, durably. No commit, no file.
  Info commit();
  // Of a builder in memory, once it has committed: what its file would hold.
  [[nodiscard]] std::vector<std::byte> bytes() const;

  [[nodiscard]] KeyRule key_rule() const;

 private:
  class Impl;
  explicit Builder(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

// Makes an empty file. It never overwrites.
BITSIEVE_API Info create(const std::filesystem::path& file, const Shape& shape = Bloom{},
                         const BuildOptions& options = {});

// Describes the file that create() would make, with `fpr_now` as it would be at capacity.
[[nodiscard]] BITSIEVE_API Info plan(const Shape& shape, const BuildOptions& options = {});

}  // namespace bitsieve
