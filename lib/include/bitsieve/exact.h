// Exact answers: the members of a set, and the most frequent keys of an input.
#pragma once

#include <bitsieve/filter.h>
#include <bitsieve/input.h>
#include <bitsieve/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace bitsieve {

// Which values of a tally to take, by how often they came. A member of any other set came once.
struct Times {
  bool once = true;
  bool twice = true;
  bool many = true;
};

// Takes the command's forms: 1, 2, many, 1-2, 2-many.
BITSIEVE_API Times parse_times(std::string_view text);

struct ListOptions {
  Times times = {};
  bool ranges = false;  // Prints runs as "A..B", or as CIDR blocks.
  char terminator = '\n';
};

// Prints the members of a bitmap, tally or ranges file in order.
BITSIEVE_API void list(const Filter& set, const ListOptions& options, const Sink& out);

// An integer in two's complement with `high` 0 or all ones, an address in its IPv6 form, or a UUID.
struct Value {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  friend bool operator==(const Value&, const Value&) = default;
};

// Gives the runs of consecutive members in order, from the file that the set has when this is made.
class BITSIEVE_API RunReader {
 public:
  explicit RunReader(const Filter& set, Times times = {});
  RunReader(RunReader&& other) noexcept;
  RunReader& operator=(RunReader&& other) noexcept;
  ~RunReader();

  // False after the last.
  bool next(Value& first, Value& last);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Calls `visit` in order for each run of consecutive members, until it returns false.
BITSIEVE_API void for_each_run(const Filter& set,
                               const std::function<bool(Value first, Value last)>& visit,
                               Times times = {});

struct KeyCount {
  std::uint64_t count = 0;
  std::string key;  // In its canonical spelling.
};

struct Top {
  std::vector<KeyCount> keys;  // The most frequent first; ties in byte order.
  InputStats input;
};

// Exact within the memory budget, however many keys are distinct.
[[nodiscard]] BITSIEVE_API Top top(const Input& input, std::uint64_t n,
                                   KeyRule rule = KeyRule::text, const Resources& resources = {});

}  // namespace bitsieve
