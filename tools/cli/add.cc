#include "change.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  return change_file(args, false);
}

}  // namespace

Command add_command() {
  return {"add",
          "FILE [INPUT...]",
          "Add keys to a file in place",
          "Any number of writers and readers may use the file meanwhile. A bloom file, a bitmap "
          "and a tally grow; a counting or classic filter stops at its capacity; a ranges file is "
          "copied with the change, and swapped in. A counting filter or a tally takes all of the "
          "input or none.",
          "bitsieve add words.bsf new-words.txt",
          {{{"stream", 0, "", "count keys whenever the input pauses, not all or none at its end"}},
           input_options(),
           resource_options()},
          run};
}

}  // namespace cli
