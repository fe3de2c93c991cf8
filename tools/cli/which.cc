#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  using bitsieve::Print;
  const std::vector<std::filesystem::path> files = args.operands(1);
  bitsieve::Input input = input_from(args, files.size());
  for (const std::string& file : args.all("input")) input.files.emplace_back(file);
  check_expressions(args, input);
  const bool quiet = args.has("quiet");
  const bitsieve::WhichOptions options{quiet               ? Print::nothing
                                       : args.has("count") ? Print::counts
                                                           : Print::lines,
                                       quiet};
  // Never closed: the end of the process unmaps thousands of files sooner.
  static const auto* const kSet =
      new bitsieve::FilterSet(bitsieve::FilterSet::open(files, following(args)));
  const bitsieve::InputStats stats =
      args.has("expression") ? kSet->which(args.all("expression"), input, options, print)
                             : kSet->which(input, options, print);
  return after_input(input, stats, stats.selected != 0 ? kDone : kNothingSelected);
}

}  // namespace

Command which_command() {
  return {"which",
          "FILE...",
          "Say which files, or which of their lists, hold each line's key",
          "It prints NAME,NAME, a tab and the line. A file built with --labels stands for its "
          "lists, and any other is named after its "
          "path. The files may have any kinds and key rules. In all else it behaves as query does.",
          "bitsieve which threats.bsf -f 1 -i access.log",
          {{{"input", 'i', "FILE", "read the keys from this file; default standard input", true},
            kExpression,
            {"count", 'c', "", "print only how many lines each name has"},
            kQuiet},
           input_options(),
           resource_options()},
          run};
}

}  // namespace cli
