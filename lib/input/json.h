// The values on a path in JSON, by simdjson.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/numbers.h"
#include "keys/fault.h"

namespace bitsieve {

inline constexpr size_t kMostJsonFields = 64;
inline constexpr char kNotJson[] = "is not one whole JSON object or array, in UTF-8";

// For one thread.
class JsonReader {
 public:
  JsonReader();
  ~JsonReader();

  // Passes on each string, number and boolean on the paths, or else what is wrong. A value lasts
  // only as long as the call. The record has kTextPadding readable bytes after it. Returns a bit
  // for each path that it has.
  using Take = std::function<void(std::string_view value, Fault fault)>;
  u64 read(std::string_view record, std::span<const std::string> paths, const Take& take);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

// A path as read() takes it: without the leading dot and the brackets that jq would have.
std::string plain_path(std::string_view path);

struct JsonLeaf {
  std::string path;
  std::string value;  // The first on it.
};

// The paths of the first record of a text that may end within it. None if that is not JSON.
std::vector<JsonLeaf> first_leaves(std::string_view text);

}  // namespace bitsieve
