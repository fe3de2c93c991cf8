#include "help.h"

#include <sstream>
#include <utility>

namespace cli {
namespace {

constexpr std::size_t kWidth = 80;

// A label and a paragraph beside it, or under it if the label is too long.
std::string hanging(std::string label, std::string_view paragraph, std::size_t indent) {
  std::string text;
  if (label.size() >= indent && indent != 0) text = std::exchange(label, "") + "\n";
  label.resize(indent, ' ');
  std::istringstream words{std::string(paragraph)};
  for (std::string word; words >> word;) {
    if (label.size() > indent && label.size() + 1 + word.size() > kWidth) {
      text += std::exchange(label, std::string(indent, ' ')) + "\n";
    }
    label += (label.size() > indent ? " " : "") + word;
  }
  return text + label + "\n";
}

}  // namespace

std::string general_help() {
  std::string text =
      "bitsieve: " + std::string(kTagline) + "\n\nUsage: bitsieve COMMAND [OPTION...]\n\n";
  for (const Command& command : commands())
    text += hanging("  " + std::string(command.name), command.summary, 12);
  return text + "\n" + hanging("", kOverview, 0) + "\nExample:\n  " +
         std::string(commands().front().example) + "\n\n" +
         hanging("",
                 "`bitsieve COMMAND --help` has the options, and `man bitsieve` also the kinds, "
                 "the key rules and the exit status.",
                 0);
}

std::string command_help(const Command& command) {
  std::string text =
      "Usage: bitsieve " + std::string(command.name) + " " + std::string(command.operands) +
      "\n\n" + hanging("", std::string(command.summary) + ". " + std::string(command.details), 0) +
      "\nOptions:\n";
  for (const Option& option : command.options()) {
    std::string label =
        option.letter != 0 ? std::string("  -") + option.letter + ", --" : "      --";
    label += option.name;
    if (!option.value.empty()) (label += " ") += option.value;
    text += hanging(label, option.help, 26);
  }
  return text + "\nExample:\n  " + std::string(command.example) + "\n";
}

}  // namespace cli
