#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const auto files = args.operands(2, 2);
  announce(files[1],
           bitsieve::install(files[0], files[1], args.count("min-keys").value_or(0),
                             Named(args).resources(), args.parsed("key", bitsieve::parse_key_rule),
                             args.text("expect")));
  return kDone;
}

}  // namespace

Command install_command() {
  return {"install",
          "NEW FILE",
          "Verify NEW, then replace FILE with a copy of it in one step",
          "NEW may be packed, or - for standard input. Readers of the old file are not disturbed. "
          "It refuses while FILE has live writers.",
          "bitsieve install --min-keys 1M download.bsf live.bsf",
          {{{"expect", 0, "ID", "fail, and keep the old file, unless NEW has this content id"},
            {kMinKeys.name, 0, kMinKeys.value,
             "fail, and keep the old file, with fewer keys; default 0"},
            kNewKeyRule},
           resource_options()},
          run};
}

}  // namespace cli
