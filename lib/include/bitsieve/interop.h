// Other systems' filter files.
#pragma once

#include <bitsieve/info.h>
#include <bitsieve/types.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace bitsieve {

enum class Format { leveldb, guava, parquet, dcso, roaring, roaring64 };

BITSIEVE_API Format parse_format(std::string_view name);

struct ImportOptions {
  std::optional<Funnel> funnel = {};  // Required for Guava and Parquet, whose files do not say.
  Resources resources = {};
  std::optional<KeyRule> key = {};  // The result's key rule, to replace a file that has another.
};

// The result answers as the source's maker does for every key. `source` may be "-" or compressed.
BITSIEVE_API Info import_file(Format format, const std::filesystem::path& source,
                              const std::filesystem::path& file, const ImportOptions& options = {});

// Refuses, with the `build` that would work, unless the other system would answer as `file` does.
BITSIEVE_API void export_file(Format format, const std::filesystem::path& file, const Sink& out,
                              const Resources& resources = {});
// Writes `destination` in one step. Unless `force`, it replaces only what is sure to be a file of
// the same format. LevelDB's has no mark, so there that is only an earlier export.
BITSIEVE_API void export_file(Format format, const std::filesystem::path& file,
                              const std::filesystem::path& destination,
                              const Resources& resources = {}, bool force = false);

// LevelDB's two calls, byte for byte as its own Bloom policy. The first appends to `filter`.
BITSIEVE_API void leveldb_create_filter(std::span<const std::string_view> keys, int bits_per_key,
                                        std::string& filter);
[[nodiscard]] BITSIEVE_API bool leveldb_key_may_match(std::string_view key,
                                                      std::string_view filter);

}  // namespace bitsieve
