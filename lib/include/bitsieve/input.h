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

// A field, from 1. With `last`, the two are the ends of a range.
struct Field {
  unsigned first = 0;
  unsigned last = 0;
};

// How a table puts a quote in a quoted cell: twice, or after a backslash. With `none`, quotes are
// characters like any other.
enum class Quotes : std::uint8_t { csv, backslash, none };
BITSIEVE_API Quotes parse_quotes(std::string_view name);

// Files of keys, one to a line, and where in the line the key is. Archives are unpacked, and UTF-16
// with a byte-order mark is decoded unless the key rule is `bytes`. If nothing says where the key
// is, and the lines are plainly more than keys, a job that stores or queries them throws.
struct Input {
  std::vector<std::filesystem::path> files = {};  // None, or "-": standard input.

  // Counts from 1; 0 is the whole line, whatever it holds. Fields split on blanks, unless
  // `delimiter` is set or the lines are plainly a table's.
  std::optional<unsigned> field = {};
  std::optional<char> delimiter = {};
  // The name of a table's column, in any case, or "A..B" for two that are the ends of a range.
  std::optional<std::string> column = {};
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

  // Several keys a record, beside `field` or `column`. A query selects it if any is present.
  std::vector<Field> fields = {};
  std::vector<std::string> columns = {};
  // Paths such as "a.b" in JSON lines or a JSON document. Arrays on a path are flattened.
  std::vector<std::string> json_fields = {};
  // By default `csv`, with an error for a row that reads better another way.
  std::optional<Quotes> quotes = {};
};

struct InputStats {
  std::uint64_t keys = 0;         // Valid keys read, repeats included.
  std::uint64_t bad_keys = 0;     // Left out.
  std::uint64_t selected = 0;     // Of a query or a dedup: the lines that it chose.
  std::uint64_t other_rules = 0;  // Rules that block no whole name or range, and so are no keys.
};

}  // namespace bitsieve
