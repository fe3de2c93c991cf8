#include <bitsieve/bitsieve.h>

#include <algorithm>
#include <csignal>

#include "arguments.h"
#include "console.h"
#include "help.h"

namespace cli {
namespace {

int dispatch(std::vector<std::string> words) {
  if (words.empty()) {
    print_aside(general_help());
    return kTrouble;
  }
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? std::string("bitsieve ") + bitsieve::version() + "\n"
                              : general_help());
    return kDone;
  }
  const auto command = std::ranges::find(commands(), name, &Command::name);
  if (command == commands().end()) {
    std::vector<std::string> names = {"--help", "--version"};
    for (const Command& each : commands()) names.emplace_back(each.name);
    const std::string hint = suggestion(name, names);
    usage_error("no command is called \"" + name + "\"" +
                (hint.empty() ? "; see `bitsieve --help`" : hint));
  }
  const Arguments args(*command, {words.begin() + 1, words.end()});
  if (!args.has("help")) return command->run(args);
  print(command_help(*command));
  return kDone;
}

int run(const std::vector<std::string>& words) {
  try {
    return dispatch(words);
  } catch (const ClosedPipe&) {
    return kDone;
  } catch (const std::exception& error) {
    die_if_interrupted();
    return report(error);
  }
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  // These become errors of the calls that cause them, so a writer still seals its file.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, SIG_IGN);
  bitsieve::exit_on_truncation("bitsieve", cli::kDamaged);
  const int status = cli::run({argv + 1, argv + argc});
  cli::clear_progress();
  cli::die_if_interrupted();
  return status;
}
