// The output of --json. Each is one object and a line end.
#pragma once

#include <bitsieve/bitsieve.h>

#include <string>

namespace cli {

std::string plan_to_json(const bitsieve::Info& info);
std::string to_json(const std::filesystem::path& file, const bitsieve::Info& info, bool indented);
std::string to_json(const bitsieve::Comparison& result);
// These two stay on one line, since `verify` prints one for each file.
std::string to_json(const std::filesystem::path& file, const bitsieve::Verification& result);
std::string to_json(const std::filesystem::path& file, const bitsieve::Error& error);

}  // namespace cli
