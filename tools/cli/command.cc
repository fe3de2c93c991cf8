#include "command.h"

namespace cli {

Options Command::options() const {
  Options all;
  for (const Options& group : option_groups) all.insert(all.end(), group.begin(), group.end());
  all.push_back({"help", 'h', "", "show this help"});
  return all;
}

const std::vector<Command>& commands() {
  static const std::vector<Command> kCommands = {
      build_command(),  create_command(),  query_command(),   which_command(),   add_command(),
      remove_command(), dedup_command(),   merge_command(),   compare_command(), list_command(),
      top_command(),    inspect_command(), verify_command(),  plan_command(),    install_command(),
      import_command(), export_command(),  generate_command()};
  return kCommands;
}

}  // namespace cli
