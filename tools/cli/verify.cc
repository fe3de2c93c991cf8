
#include "each_file.h"
#include "options.h"
#include "report.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const bitsieve::Resources resources = Named(args).resources();
  const std::optional<double> most = args.real("max-fpr");
  if (most && (*most < 0 || *most > 1)) usage_error("--max-fpr takes a rate from 0 to 1");
  return for_each_file(args, [&](const std::filesystem::path& file) {
    const bitsieve::Verification result = bitsieve::verify(file, resources);
    if (const double rate = most ? bitsieve::inspect(file).fpr_now : 0; rate > most.value_or(0)) {
      throw bitsieve::Error(bitsieve::ErrorCode::refused, file, 0,
                            "its false-positive rate is " + short_number(rate) +
                                ", above --max-fpr " + short_number(*most) + "; build it again");
    }
    print(args.has("json") ? to_json(file, result) : describe_verification(file, result));
  });
}

}  // namespace

Command verify_command() {
  return {
      "verify",
      "FILE...",
      "Check every byte of some files",
      "A file that is being written, or was left by a dead writer, passes if it is undamaged; "
      "the pages changed since the last sync cannot be checked, and are counted.",
      "bitsieve verify words.bsf",
      {{{"max-fpr", 0, "RATE", "also fail a file whose present false-positive rate is above this"},
        kJson},
       resource_options()},
      run};
}

}  // namespace cli
