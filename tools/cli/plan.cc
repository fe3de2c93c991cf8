#include "console.h"
#include "json.h"
#include "options.h"
#include "report.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  args.operands(0, 0);
  const bitsieve::Info info = bitsieve::plan(Named(args).shape(), build_options_from(args));
  print(args.has("json") ? to_json(info, true) : describe_plan(info));
  return kDone;
}

}  // namespace

Command plan_command() {
  return {"plan",
          "[OPTION...]",
          "Show the size, m, k and rate that some options give",
          "It writes nothing.",
          "bitsieve plan --capacity 1e9 --fpr 1e-6",
          {shape_options(), {kJson}},
          run};
}

}  // namespace cli
