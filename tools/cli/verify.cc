#include <algorithm>

#include "console.h"
#include "json.h"
#include "options.h"
#include "report.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const bitsieve::Resources resources = Named(args).resources();
  int status = kDone;
  for (const std::filesystem::path& file : args.operands(1)) {
    try {
      const bitsieve::Verification result = bitsieve::verify(file, resources);
      print(args.has("json") ? to_json(file, result) : describe_verification(file, result));
    } catch (const bitsieve::Error& error) {
      status = std::max(status, report(error));
      if (args.has("json")) print(to_json(file, error));
    }
  }
  return status;
}

}  // namespace

Command verify_command() {
  return {"verify",
          "FILE...",
          "Check every byte of some files",
          "A file that is being written, or was left by a dead writer, passes if it is undamaged; "
          "the pages changed since the last sync cannot be checked, and are counted.",
          "bitsieve verify words.bsf",
          {{kJson}, resource_options()},
          run};
}

}  // namespace cli
