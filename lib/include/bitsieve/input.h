#pragma once

#include <bitsieve/error.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bitsieve {

// The longest line, or record of a table, that is read.
inline constexpr std::uint64_t kMaxRecordBytes = std::uint64_t{64} << 20;

// Files of keys, one to a line, and where in the line the key is. gzip, zstd and xz files are
// unpacked, and UTF-16 with a byte-order mark is decoded unless the key rule is `bytes`.
struct Input {
  std::vector<std::filesystem::path> files = {};  // None, or "-": standard input.

  // Counts from 1; 0 is the whole line. Fields split on blanks, unless `delimiter` is set or the
  // file is a .csv or .tsv. With neither a field nor a column, such a table is refused.
  std::optional<unsigned> field = {};
  std::optional<char> delimiter = {};
  std::optional<std::string> column = {};  // The name of a table's column, in any case.

  bool nul_terminated = false;
  std::string encoding = {};  // A name that iconv knows. Empty: UTF-8.

  // Counts bad keys and leaves them out. Otherwise the first one fails a job that writes a
  // filter, and a job that only prints passes a message for each to `report`, if it is set,
  // and goes on.
  bool skip_bad = false;
  std::function<void(std::string_view)> report = {};

  // Once this is set, by another thread or a signal handler, the job soon throws.
  const std::atomic<bool>* cancel = nullptr;

  // For Writer::add to a counting filter or a tally: counts the keys whenever the input pauses,
  // instead of all or none at its end. Those before a failure then stay counted.
  bool stream = false;

  Spelling spelling = {};  // Of the options in what `report` gets. By default, as in Error::what().
};

struct InputStats {
  std::uint64_t keys = 0;      // Valid keys read, repeats included.
  std::uint64_t bad_keys = 0;  // Left out.
  std::uint64_t selected = 0;  // Of a query or a dedup: the lines that it chose.
};

}  // namespace bitsieve
