// A command and its options, written down once for the parser, the help, the manual page and the
// shell completions.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace cli {

class Arguments;

inline constexpr int kDone = 0;
inline constexpr int kNothingSelected = 1;
inline constexpr int kTrouble = 2;
inline constexpr int kDamaged = 3;

struct Option {
  std::string_view name;
  char letter;             // Or 0.
  std::string_view value;  // Empty for a switch. FILE and DIR complete as such, "a|b" as choices.
  std::string_view help;
  bool repeats = false;
};

using Options = std::vector<Option>;

struct Command {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  std::string_view details;
  std::string_view example;
  std::vector<Options> option_groups;
  int (*run)(const Arguments&);

  Options options() const;
};

// In the order of the help.
const std::vector<Command>& commands();

Command build_command();
Command create_command();
Command query_command();
Command which_command();
Command add_command();
Command remove_command();
Command dedup_command();
Command merge_command();
Command compare_command();
Command list_command();
Command top_command();
Command inspect_command();
Command verify_command();
Command plan_command();
Command install_command();
Command import_command();
Command export_command();
Command generate_command();

}  // namespace cli
