#pragma once

#include "arguments.h"

namespace cli {

// What `add` and `remove` share.
int change_file(const Arguments& args, bool remove);

}  // namespace cli
