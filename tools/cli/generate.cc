#include <algorithm>

#include "console.h"
#include "help.h"
#include "options.h"
#include "terms.h"

namespace cli {
namespace {

std::string replaced(std::string_view text, std::string_view special, std::string_view before) {
  std::string result;
  for (const char c : text)
    (result += special.find(c) != std::string_view::npos ? before : "") += c;
  return result;
}

std::string roff(std::string_view text) {
  return replaced(text, "-\\", "\\");
}

std::string manual_page() {
  std::string page =
      std::string(".TH BITSIEVE 1 \"\" \"bitsieve ") + bitsieve::version() +
      "\"\n.SH NAME\nbitsieve \\- " + roff(kTagline) +
      "\n.SH SYNOPSIS\n.B bitsieve\n.I COMMAND\n.RI [ OPTION ...]\n.SH DESCRIPTION\n" +
      roff(kOverview) + "\n.SH COMMANDS\n";
  for (const Command& command : commands()) {
    page += ".SS \"bitsieve " + roff(command.name) + " " + roff(command.operands) + "\"\n" +
            roff(command.summary) + ".\n" + roff(command.details) + "\n";
    for (const Option& option : command.options()) {
      page += ".TP\n" +
              (option.letter != 0 ? std::string("\\fB\\-") + option.letter + "\\fR, " : "") +
              "\\fB\\-\\-" + roff(option.name) + "\\fR \\fI" + roff(option.value) + "\\fR\n" +
              roff(option.help) + "\n";
    }
    page += ".PP\nExample:\n.B \"" + roff(command.example) + "\"\n";
  }
  for (const auto& [title, preface, terms] : sections()) {
    page += ".SH " + roff(title) + "\n" + (preface.empty() ? "" : roff(preface) + "\n");
    for (const Term& term : terms)
      page += ".TP\n.B " + roff(term.name) + "\n" + roff(term.meaning) + "\n";
  }
  return page;
}

// Separated by spaces; empty unless the value is a list of choices.
std::string choices(std::string_view value) {
  std::string words(value.find('|') == std::string_view::npos ? "" : value);
  std::ranges::replace(words, '|', ' ');
  return words;
}

std::string bash_completions() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    const std::string name(command.name);
    names += name + " ";
    std::string flags;
    for (const Option& option : command.options()) {
      flags += "--" + std::string(option.name) + " ";
      const std::string words = choices(option.value);
      if (!words.empty())
        cases +=
            "    " + name + ":--" + std::string(option.name) + ":*) words='" + words + "' ;;\n";
    }
    cases += "    " + name + ":*:-*) words='" + flags + "' ;;\n";
    if (!choices(command.operands).empty())
      cases += "    " + name + ":*) words='" + choices(command.operands) + "' ;;\n";
  }
  // Bash makes three words of --key=text.
  return R"(_bitsieve() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words=
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}
  [[ $word == = ]] && word=
  case ${COMP_WORDS[1]}:$before:$word in
)" + cases +
         "  esac\n  ((COMP_CWORD == 1)) && words='" + names + R"('
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _bitsieve bitsieve
)";
}

std::string zsh_word(std::string_view text) {
  return replaced(text, "'", "'\\'").insert(0, "'") + "'";
}

std::string zsh_completions() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names +=
        "    " + zsh_word(std::string(command.name) + ":" + std::string(command.summary)) + "\n";
    cases += "  " + std::string(command.name) + ") _arguments -s";
    for (const Option& option : command.options()) {
      const std::string action = option.value == "FILE"  ? "_files"
                                 : option.value == "DIR" ? "_files -/"
                                 : choices(option.value).empty()
                                     ? " "
                                     : "(" + choices(option.value) + ")";
      const std::string rest = "[" + replaced(option.help, "[]:", "\\") + "]" +
                               (option.value.empty() ? "" : ":value:" + action);
      const std::string repeats = option.repeats ? "*" : "";
      cases += " \\\n    " + zsh_word(repeats + "--" + std::string(option.name) +
                                      (option.value.empty() ? "" : "=") + rest);
      if (option.letter != 0) cases += " " + zsh_word(repeats + "-" + option.letter + rest);
    }
    cases += choices(command.operands).empty()
                 ? " '*:file:_files' ;;\n"
                 : " ':what:(" + choices(command.operands) + ")' ;;\n";
  }
  return "#compdef bitsieve\nif ((CURRENT == 2)); then\n  local -a verbs=(\n" + names +
         "  )\n  _describe command verbs\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] "
         "in\n" +
         cases + "esac\n";
}

int run(const Arguments& args) {
  const std::string what = args.operands(1, 1).front();
  if (what != "man" && what != "bash" && what != "zsh")
    usage_error("generate takes man, bash or zsh");
  print(what == "man" ? manual_page() : what == "bash" ? bash_completions() : zsh_completions());
  return kDone;
}

}  // namespace

Command generate_command() {
  return {"generate",
          "man|bash|zsh",
          "Print the manual page or a shell's completions",
          "An installation has them already.",
          "bitsieve generate bash",
          {},
          run};
}

}  // namespace cli
