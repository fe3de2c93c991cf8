#include "console.h"
#include "options.h"

namespace cli {
namespace {

int run(const Arguments& args) {
  const bitsieve::Format format = bitsieve::parse_format(args.required("to"));
  const std::filesystem::path file = args.operands(1, 1).front();
  const std::filesystem::path out = args.required("output");
  if (out == "-") {
    export_file(format, file, bitsieve::Sink(print), Named(args).resources());
  } else {
    export_file(format, file, out, Named(args).resources(), args.has("force"));
  }
  return kDone;
}

}  // namespace

Command export_command() {
  return {"export",
          "--to FORMAT FILE -o OUT",
          "Write a file in another system's format",
          "A filter must have been imported, or built with that system's --hash. OUT may be - for "
          "standard output.",
          "bitsieve export --to roaring ids.bsf -o ids.roaring",
          {{{"to", 0, "leveldb|guava|parquet|dcso|roaring|roaring64", "the format of OUT"},
            kOutput,
            {"force", 0, "", "replace OUT even if it is not known to be of that format"}},
           resource_options()},
          run};
}

}  // namespace cli
