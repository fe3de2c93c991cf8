#pragma once

#include <algorithm>

#include "arguments.h"
#include "console.h"
#include "json.h"

namespace cli {

// Calls `visit` for each operand, also after one has failed. Returns the worst exit status.
template <class Visit>
int for_each_file(const Arguments& args, Visit visit) {
  int status = kDone;
  for (const std::filesystem::path& file : args.operands(1)) {
    try {
      visit(file);
    } catch (const bitsieve::Error& error) {
      status = std::max(status, report(error));
      if (args.has("json")) print(to_json(file, error));
    }
  }
  return status;
}

}  // namespace cli
