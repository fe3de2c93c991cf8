#include "console.h"
#include "json.h"
#include "options.h"
#include "report.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const auto files = args.operands(2, 2);
  const bitsieve::Comparison result =
      bitsieve::compare(files[0], files[1], Named(args).resources());
  if (args.has("json")) {
    print(to_json(result));
    return kDone;
  }
  const auto count = [&](const bitsieve::Count& n) {
    return (result.exact ? "" : "about ") + grouped(n.decimal);
  };
  print(row("A", count(result.a) + "  " + bitsieve::printable(files[0].native())) +
        row("B", count(result.b) + "  " + bitsieve::printable(files[1].native())) +
        row("union", count(result.either)) + row("intersection", count(result.both)) +
        row("only in A", count(result.only_a)) + row("only in B", count(result.only_b)) +
        row("Jaccard", short_number(result.jaccard)));
  return kDone;
}

}  // namespace

Command compare_command() {
  return {"compare",
          "A B",
          "Show the sizes of two sets, their union, intersection and differences",
          "The figures are exact for the exact kinds, and estimates for like filters.",
          "bitsieve compare monday.bsf tuesday.bsf",
          {{kJson}, resource_options()},
          run};
}

}  // namespace cli
