#pragma once

#include <string>

#include "command.h"

namespace cli {

inline constexpr std::string_view kTagline = "Bloom filters and bitmaps in memory-mapped files";

inline constexpr std::string_view kOverview =
    "Input is files, or standard input when there are none or for \"-\". gzip, zstd, xz, bzip2 and "
    "zip are unpacked.";

std::string general_help();
std::string command_help(const Command& command);

}  // namespace cli
