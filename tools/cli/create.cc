#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const std::string file = args.operands(1, 1).front();
  announce(file, bitsieve::create(file, Named(args).shape(), build_options_from(args)));
  return kDone;
}

}  // namespace

Command create_command() {
  return {"create",
          "FILE",
          "Make an empty file",
          "It never overwrites. Without --capacity, a bloom file grows as keys are added. With it, "
          "the file is also a plan: shards built --like it merge into one segment.",
          "bitsieve create --capacity 10M plan.bsf",
          {shape_options(), {kMeta, kExcept}, resource_options()},
          run};
}

}  // namespace cli
