#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const std::string file = args.required("output");
  const auto source = args.operands(0, 1);
  const bitsieve::ImportOptions options{args.parsed("funnel", bitsieve::parse_funnel),
                                        Named(args).resources(),
                                        args.parsed("key", bitsieve::parse_key_rule)};
  announce(file, import_file(bitsieve::parse_format(args.required("from")),
                             source.empty() ? "-" : source.front(), file, options));
  return kDone;
}

}  // namespace

Command import_command() {
  return {"import",
          "--from FORMAT IN -o FILE",
          "Convert another system's filter",
          "The result gives the same answer as its maker for every key. Guava's and Parquet's "
          "files do not say what their keys were, so they need --funnel.",
          "bitsieve import --from guava --funnel utf8 users.bin -o users.bsf",
          {{{"from", 0, "leveldb|guava|parquet|dcso|roaring|roaring64", "the format of IN"},
            kOutput,
            kFunnel,
            kNewKeyRule},
           resource_options()},
          run};
}

}  // namespace cli
