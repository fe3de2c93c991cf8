#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const std::string out = args.required("output");
  const bitsieve::MergeOptions options = Named(args).merge(args.text("op").value_or("union"));
  const bitsieve::Info info = bitsieve::merge(out, args.operands(1), options);
  announce(out, info, !is_exact(info.kind));
  return kDone;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "-o OUT FILE...",
          "Combine files",
          "Like filters become one segment if that keeps their rate; others go side by side, and "
          "their rates add up. Exact sets of any kinds and ranges combine by every operation. The "
          "result's rate is printed and stored.",
          "bitsieve merge -o all.bsf words.bsf names.bsf",
          {{kOutput,
            {"op", 0, "union|intersect|subtract|xor",
             "default union; subtract takes the others from the first"},
            {"fpr", 0, "RATE", "refuse a result with a higher target rate"},
            kNewKeyRule},
           resource_options()},
          run};
}

}  // namespace cli
