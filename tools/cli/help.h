#pragma once

#include <string>

#include "command.h"

namespace cli {

inline constexpr std::string_view kTagline = "Bloom filters and bitmaps in memory-mapped files";

inline constexpr std::string_view kOverview =
    "Input is files, or standard input when there are none or for \"-\". gzip, zstd and xz files "
    "are "
    "unpacked. Exit status: 0 done, or query selected a line; 1 query selected none; 2 bad usage, "
    "bad "
    "input, a refusal or an I/O error; 3 the filter file is damaged, or is no filter file.";

std::string general_help();
std::string command_help(const Command& command);

}  // namespace cli
