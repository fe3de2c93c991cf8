// Builds one `bloom` or `static` file on many machines, with the same bytes as a Builder gives.
//
// 1. Wherever the keys are, hash_keys() hashes them.
// 2. Each hash goes to the slice that its top bits name: slice i of 2^b takes h >> (64 - b) == i.
// 3. Each Slice counts its keys and finds its least hash. Once the total and the least of all are
//    known, each writes its pages to a file.
// 4. join_slices() streams those files into the filter.
#pragma once

#include <bitsieve/info.h>
#include <bitsieve/keys.h>
#include <bitsieve/shape.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace bitsieve {

// Skips blank keys and exceptions, as a build does, and reads the latter at every call.
// Returns how many hashes it wrote.
BITSIEVE_API std::size_t hash_keys(const BuildOptions& options, Keys keys,
                                   std::span<std::uint64_t> hashes);

// For one thread at a time. It keeps to the memory budget.
class BITSIEVE_API Slice {
 public:
  // `file` is where write() puts it. `slices` is a power of two.
  Slice(const std::filesystem::path& file, const Shape& shape, const BuildOptions& options,
        std::uint32_t index, std::uint32_t slices);
  ~Slice();

  void add(std::span<const std::uint64_t> hashes);
  std::uint64_t distinct_keys() const;
  // The largest integer if it has none.
  std::uint64_t least_hash() const;
  // In one step. Without the least hash, a `bloom` filter is that of a build with a seed.
  void write(std::uint64_t keys_in_all_slices, std::optional<std::uint64_t> least_hash_of_all = {});

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Takes every slice, in order, and replaces `file` in one step.
BITSIEVE_API Info join_slices(const std::filesystem::path& file, const Shape& shape,
                              const BuildOptions& options, std::uint64_t keys,
                              const std::vector<std::filesystem::path>& slices);

}  // namespace bitsieve
