#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  using bitsieve::Print;
  const bitsieve::Input input = input_from(args, 1);
  const bool quiet = args.has("quiet");
  if (args.has("answers") && args.has("count")) usage_error("give --answers or -c, not both");
  check_expressions(args, input);
  const bool named = args.has("with-filename");
  if (args.has("answers") && (named || args.has("line-number")))
    usage_error("--answers prints no names or line numbers");
  const bitsieve::QueryOptions options{.invert = args.has("invert"),
                                       .print = quiet ? Print::nothing
                                                : args.has("count")
                                                    ? (named ? Print::counts : Print::nothing)
                                                : args.has("answers") ? Print::answers
                                                                      : Print::lines,
                                       .stop_at_first = quiet,
                                       .with_name = named,
                                       .with_line_number = args.has("line-number")};
  const auto filter = bitsieve::Filter::open(args.operands(1).front(), following(args));
  const bitsieve::InputStats stats =
      args.has("expression") ? filter.query(args.all("expression"), input, options, print)
                             : filter.query(input, options, print);
  if (args.has("count") && !quiet && !named) print(std::to_string(stats.selected) + "\n");
  return after_input(input, stats, stats.selected != 0 ? kDone : kNothingSelected);
}

}  // namespace

Command query_command() {
  return {"query",
          "FILE [INPUT...]",
          "Print the lines whose key is present",
          "Lines keep their order and their bytes, except that decoded input is printed as UTF-8. "
          "It answers as soon as the input pauses, and "
          "moves on to a new FILE when that is swapped in. A line without a valid key is never "
          "printed, with or without -v.",
          "bitsieve query -v words.bsf my-words.txt",
          {{{"invert", 'v', "", "select the lines whose key is absent"},
            {"count", 'c', "", "print only how many lines were selected"},
            kQuiet,
            {"with-filename", 'H', "", "put the input's name before each line, or each count"},
            {"line-number", 'n', "", "put its number before each line"},
            kExpression,
            {"answers", 0, "", "print 1 or 0 for every line, or ? if it has no valid key"}},
           input_options(),
           resource_options()},
          run};
}

}  // namespace cli
