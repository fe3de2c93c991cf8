#pragma once

#include <bitsieve/bitsieve.h>

#include <string>

namespace cli {

// The fill of each segment, and for an approximate filter its rate against its number of keys.
std::string to_svg(const std::string& name, const bitsieve::Info& info);

}  // namespace cli
