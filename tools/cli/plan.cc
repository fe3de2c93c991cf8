#include "console.h"
#include "json.h"
#include "options.h"
#include "report.h"

namespace cli {
namespace {

std::string alternative(const bitsieve::Shape& shape, const bitsieve::BuildOptions& options,
                        const bitsieve::Info& info) {
  const auto* const bloom = std::get_if<bitsieve::Bloom>(&shape);
  if (bloom == nullptr) return "";
  const std::uint64_t bytes =
      bitsieve::plan(bitsieve::Static{bloom->capacity, bloom->fpr}, options).file_bytes;
  if (bytes >= info.file_bytes) return "";
  return row("smaller",
             "--kind static takes " + bitsieve::size_text(bytes) + ", if no key is added later");
}

int run(const Arguments& args) {
  args.operands(0, 0);
  const bitsieve::Shape shape = Named(args).shape();
  const bitsieve::BuildOptions options = build_options_from(args);
  const bitsieve::Info info = bitsieve::plan(shape, options);
  print(args.has("json") ? plan_to_json(info)
                         : describe_plan(info) + alternative(shape, options, info));
  return kDone;
}

}  // namespace

Command plan_command() {
  return {"plan",
          "[OPTION...]",
          "Show the size, m, k and rate that some options give",
          "It writes nothing.",
          "bitsieve plan --capacity 1e9 --fpr 1e-6",
          {shape_options(), {kJson}},
          run};
}

}  // namespace cli
