#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const std::string file = args.required("output");
  const bitsieve::Input input = input_from(args, 0);
  bitsieve::Builder builder(file, Named(args).shape(), build_options_from(args));
  const int status = after_input(input, builder.add(input));
  announce(file, builder.commit());
  return status;
}

}  // namespace

Command build_command() {
  return {"build",
          "-o FILE [INPUT...]",
          "Make a file from keys",
          "It sizes itself for the distinct keys, within the memory budget whatever its size. The "
          "same keys and options give the same bytes. The key rule is text (trimmed UTF-8) unless "
          "--key says otherwise, and int for the exact kinds.",
          "bitsieve build -o words.bsf /usr/share/dict/words",
          {{kOutput},
           shape_options(),
           {kExcept, kMinKeys, kMinCount},
           input_options(),
           resource_options()},
          run};
}

}  // namespace cli
