#include "change.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  return change_file(args, true);
}

}  // namespace

Command remove_command() {
  return {"remove",
          "FILE [INPUT...]",
          "Remove keys from a counting filter, a bitmap or a ranges file",
          "All input is checked first: a bad or absent key changes nothing, unless --skip-bad. "
          "Remove from a counting filter only what was added: a false positive that is removed can "
          "take other keys with it, so --skip-bad is refused when many keys are absent.",
          "bitsieve remove sessions.bsf expired.txt",
          {input_options(), resource_options()},
          run};
}

}  // namespace cli
