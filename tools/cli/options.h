// The groups of options that commands share, and what they turn into.
#pragma once

#include <bitsieve/bitsieve.h>

#include "arguments.h"

namespace cli {

inline constexpr Option kOutput = {"output", 'o', "FILE",
                                   "the file to write; it is replaced in one step"};
inline constexpr Option kJson = {"json", 0, "", "print JSON"};
inline constexpr Option kKeyRule = {
    "key", 0, "text|bytes|fold|int|ip|hex|domain|host|email|uuid",
    "which spellings are one key; default text, and int for an exact kind"};
inline constexpr Option kNewKeyRule = {
    kKeyRule.name, 0, kKeyRule.value,
    "the new file's key rule, to replace a file that has another"};
inline constexpr Option kFunnel = {"funnel", 0, "utf8|utf16|bytes|int|long",
                                   "how another system turns a key into bytes"};
inline constexpr Option kMinKeys = {
    "min-keys", 0, "N",
    "fail, and keep the old file, with fewer distinct keys; default 1, and 0 with --like"};
inline constexpr Option kMinCount = {
    "min-count", 0, "N", "with --key hex: take only the HEX:count lines with at least this count"};
inline constexpr Option kExcept = {"except", 0, "FILE",
                                   "keys, one to a line, that must be reported absent", true};

inline constexpr Option kMeta = {"meta", 0, "NAME=VALUE", "store a note, which inspect shows",
                                 true};
inline constexpr Option kQuiet = {"quiet", 'q', "",
                                  "print nothing, and stop at the first selected line"};
inline constexpr Option kExpression = {"expression", 'e', "KEY",
                                       "look up this key instead of reading input", true};

Options shape_options();
Options input_options();
Options resource_options();

// With other help for some, by name, where a command has defaults of its own.
Options reworded(Options options, const std::map<std::string_view, std::string_view>& helps);

// The words that the library turns into its own options.
class Named final : public bitsieve::NamedOptions {
 public:
  explicit Named(const Arguments& args) : args_(args) {}

  std::optional<std::string> text(const std::string& name) const override {
    return args_.text(name);
  }
  std::optional<std::uint64_t> count(const std::string& name) const override;
  std::optional<double> real(const std::string& name) const override { return args_.real(name); }
  std::vector<std::string> texts(const std::string& name) const override { return args_.all(name); }
  bool is_set(const std::string& name) const override { return args_.has(name); }
  std::function<void(const bitsieve::Progress&)> progress() const override;

 private:
  const Arguments& args_;
};

// With the exceptions, which the command reads as it does its input.
bitsieve::BuildOptions build_options_from(const Arguments& args);
// The operands after the first `skip` are the files.
bitsieve::Input input_from(const Arguments& args, std::size_t skip);

// Throws if -e comes with input, or with options for it.
void check_expressions(const Arguments& args, const bitsieve::Input& input);
// For a reader that moves on to a file that is swapped in.
bitsieve::OpenOptions following(const Arguments& args);

// Says how many bad keys were skipped. Returns `status`, or kTrouble if any were reported instead.
int after_input(const bitsieve::Input& input, const bitsieve::InputStats& stats,
                int status = kDone);

}  // namespace cli
