#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "command.h"

namespace cli {

[[noreturn]] void usage_error(const std::string& message);

// "; did you mean X?" for the nearest of the names, or nothing if none is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

// One command's parsed words. A value that does not parse throws a usage error.
class Arguments {
 public:
  Arguments(const Command& command, const std::vector<std::string>& words);

  bool has(const std::string& name) const { return values_.contains(name); }
  std::optional<std::string> text(const std::string& name) const;
  std::string required(const std::string& name) const;
  std::vector<std::string> all(const std::string& name) const;

  // As 10000000, 1e7 or 10M.
  std::optional<std::uint64_t> count(const std::string& name,
                                     std::uint64_t most = UINT64_MAX) const;
  // In bytes; K, M, G and T are powers of 1024.
  std::optional<std::uint64_t> size(const std::string& name) const;
  // As 0.01, 1e-2 or 1%.
  std::optional<double> real(const std::string& name) const;

  template <class Parse>
  auto parsed(const std::string& name, Parse parse) const {
    const std::optional<std::string> value = text(name);
    return value ? std::optional(parse(*value)) : std::nullopt;
  }

  // Throws unless there are so many.
  std::vector<std::filesystem::path> operands(std::size_t least, std::size_t most = SIZE_MAX) const;

 private:
  [[noreturn]] void bad_value(const std::string& name, const std::string& expected) const;

  const Command& command_;
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::filesystem::path> operands_;
};

}  // namespace cli
