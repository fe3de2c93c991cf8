#include <fstream>

#include "console.h"
#include "each_file.h"
#include "json.h"
#include "options.h"
#include "report.h"
#include "svg.h"

namespace cli {
namespace {

void save_picture(const std::filesystem::path& path, const std::string& picture) {
  using bitsieve::ErrorCode;
  const std::string name = bitsieve::printable(path.native());
  // A picture's first line differs from another's only in its size.
  const auto first_line = [](std::string text) {
    text = text.substr(0, text.find('\n'));
    std::erase_if(text, [](char c) { return c == '.' || (c >= '0' && c <= '9'); });
    return text;
  };
  std::string start(256, '\0');
  if (is_regular_file(path) && file_size(path) != 0 &&
      (std::ifstream(path).read(start.data(), 256).gcount() == 0 ||
       first_line(start) != first_line(picture))) {
    throw bitsieve::Error(ErrorCode::refused,
                          name + ": exists and is not a picture of ours, so it stays");
  }
  if (!(std::ofstream(path) << picture << std::flush))
    throw bitsieve::Error(ErrorCode::io, name + ": cannot write");
}

// A line for each. One that fails does not stop the others.
int inspect_many(const Arguments& args) {
  if (args.has("svg")) usage_error("--svg draws one file");
  return for_each_file(args, [&](const std::filesystem::path& file) {
    const bitsieve::Info info = bitsieve::inspect(file);
    print(args.has("json") ? to_json(file, info, false)
                           : summary(file, info) +
                                 (info.content_id.empty() ? ", " + to_string(info.state)
                                                          : ", id " + info.content_id) +
                                 "\n");
  });
}

int run(const Arguments& args) {
  if (args.operands(1).size() > 1) return inspect_many(args);
  const std::string file = args.operands(1, 1).front();
  const bitsieve::Info info = bitsieve::inspect(file);
  if (args.text("svg") == "-") {
    print(to_svg(file, info));
    return kDone;
  }
  if (args.has("svg")) save_picture(args.required("svg"), to_svg(file, info));
  print(args.has("json") ? to_json(file, info, true) : describe_file(file, info));
  return kDone;
}

}  // namespace

Command inspect_command() {
  return {
      "inspect",
      "FILE...",
      "Show what a file is, how full, and its present rate",
      "It reads only the header and the page tables; verify checks the pages. Of several files it "
      "prints a line each.",
      "bitsieve inspect words.bsf",
      {{kJson,
        {"svg", 0, "FILE", "also draw the fill and the rate as a picture; - is standard output"}},
       resource_options()},
      run};
}

}  // namespace cli
