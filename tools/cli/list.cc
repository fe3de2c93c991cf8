#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const bitsieve::ListOptions options{
      args.parsed("times", bitsieve::parse_times).value_or(bitsieve::Times{}), args.has("ranges"),
      args.has("null") ? '\0' : '\n'};
  list(bitsieve::Filter::open(args.operands(1, 1).front(), {.resources = Named(args).resources()}),
       options, print);
  return kDone;
}

}  // namespace

Command list_command() {
  return {"list",
          "FILE",
          "Print the members of a bitmap, tally or ranges file in order",
          "For a tally, --times selects by how often a value came.",
          "bitsieve list --times 1 numbers.bsf",
          {{{"times", 0, "1|2|1-2|many|2-many", "the values of a tally that came so often"},
            {"ranges", 0, "", "print runs as A..B, or as CIDR blocks"},
            {"null", 'z', "", "end each with NUL instead of a line end"}},
           resource_options()},
          run};
}

}  // namespace cli
