#include <utility>

#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const bitsieve::Input input = input_from(args, 0);
  const bitsieve::Top result = bitsieve::top(
      input, args.count("lines").value_or(10),
      bitsieve::parse_key_rule(args.text("key").value_or("text")), Named(args).resources());
  std::string text;
  for (const bitsieve::KeyCount& entry : result.keys) {
    text += std::to_string(entry.count) + '\t' + entry.key + (input.nul_terminated ? '\0' : '\n');
    if (text.size() > 65536) print(std::exchange(text, ""));
  }
  print(text);
  return after_input(input, result.input);
}

}  // namespace

Command top_command() {
  return {
      "top",
      "[INPUT...]",
      "Print the most frequent keys, exactly, as COUNT<TAB>KEY",
      "Ties are in byte order. It keeps to the memory budget however many keys are distinct.",
      "bitsieve top -n 10 -f 1 access.log",
      {{{"lines", 'n', "N", "how many keys to print; default 10"}},
       reworded({kKeyRule}, {{"key", "which spellings are one key; default text"}}),
       input_options(),
       reworded(resource_options(), {{"temp-dir", "where to spill; default TMPDIR, or /var/tmp"}})},
      run};
}

}  // namespace cli
