#pragma once

#include <bitsieve/writer.h>

#include "arguments.h"

namespace cli {

// From then on, Ctrl-C and SIGTERM cancel the input, so that the writer can seal its file.
bitsieve::Writer open_writer(const std::filesystem::path& file,
                             const bitsieve::Resources& resources, bitsieve::Input& input);

// What `add` and `remove` share.
int change_file(const Arguments& args, bool remove);

}  // namespace cli
