#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/file.h"

namespace bitsieve {

// The name of each file's list: without its folders, an archive's extension, and its own. Throws if
// two different files would have one.
std::vector<std::string> list_names(std::span<const fs::path> files);

// For a line of names between commas, where none can pass for another.
std::string escaped_name(std::string_view name);

}  // namespace bitsieve
