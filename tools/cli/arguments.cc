#include "arguments.h"

#include <bitsieve/types.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>
#include <cmath>

namespace cli {
namespace {

namespace po = boost::program_options;

// Insertions, deletions, changes, and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

// As getopt does, and Boost does not: an option takes the next word whatever that looks like. This
// joins the two.
std::vector<std::string> with_values_attached(const std::vector<std::string>& words,
                                              const Options& options) {
  const auto takes_value = [&](const auto& name, auto member) {
    const auto option = std::ranges::find(options, name, member);
    return option != options.end() && !option->value.empty();
  };
  std::vector<std::string> joined;
  bool operands_only = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    std::string& last = joined.emplace_back(*word);
    operands_only = operands_only || last == "--";
    if (operands_only || !last.starts_with('-') || word + 1 == words.end()) continue;
    const bool is_long = last.starts_with("--");
    const auto valued =
        std::ranges::find_if(last, [&](char c) { return takes_value(c, &Option::letter); });
    if (is_long ? !takes_value(std::string_view(last).substr(2), &Option::name)
                : last.end() - valued != 1)
      continue;
    if ((++word)->empty()) {
      joined.emplace_back();
    } else {
      last += (is_long ? "=" : "") + *word;
    }
  }
  return joined;
}

// A number and the letters after it.
std::optional<std::pair<long double, std::string>> split_number(const std::string& text) {
  if (text.empty() || (std::isdigit(static_cast<unsigned char>(text[0])) == 0 && text[0] != '.'))
    return std::nullopt;
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  std::string suffix = end;
  for (char& c : suffix) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return std::pair(number, suffix);
}

std::optional<std::uint64_t> scaled(const std::string& text, long double base, bool bytes) {
  auto parts = split_number(text);
  if (!parts) return std::nullopt;
  auto& [number, suffix] = *parts;
  if (bytes && suffix.ends_with("B"))
    suffix.resize(suffix.size() - (suffix.size() == 3 && suffix[1] == 'I' ? 2 : 1));
  const std::size_t power = suffix.empty() ? 0 : std::string_view(" KMGT").find(suffix);
  if (suffix.size() > 1 || power == std::string_view::npos) return std::nullopt;
  number *= std::pow(base, power);
  const long double whole = std::round(number);
  if (!(whole < 0x1p64L) || (!bytes && std::abs(whole - number) > 1e-6L)) return std::nullopt;
  return static_cast<std::uint64_t>(whole);
}

}  // namespace

void usage_error(const std::string& message) {
  throw bitsieve::Error(bitsieve::ErrorCode::invalid_argument, bitsieve::printable(message));
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& names) {
  typed = typed.substr(0, 64);
  const auto distance = [typed](const std::string& name) {
    return typed.size() > 3 && name.starts_with(typed) ? 1 : edit_distance(typed, name);
  };
  const std::string& nearest = *std::ranges::min_element(names, {}, distance);
  return distance(nearest) <= 2 && typed.size() > 2 ? "; did you mean " + nearest + "?" : "";
}

Arguments::Arguments(const Command& command, const std::vector<std::string>& words)
    : command_(command) {
  const Options options = command.options();
  po::options_description description;
  std::vector<std::string> names;
  for (const Option& option : options) {
    std::string name(option.name);
    names.push_back("--" + name);
    if (option.letter != 0) name += {',', option.letter};
    if (option.value.empty()) {
      description.add_options()(name.c_str(), "");
    } else {
      description.add_options()(name.c_str(), po::value<std::string>(), "");
    }
  }
  const std::string see_help = "; see `bitsieve " + std::string(command.name) + " --help`";
  try {
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    for (const po::option& found : po::command_line_parser(with_values_attached(words, options))
                                       .options(description)
                                       .style(style)
                                       .run()
                                       .options) {
      if (found.position_key >= 0) {
        operands_.emplace_back(found.value.front());
        continue;
      }
      std::vector<std::string>& values = values_[found.string_key];
      values.insert(values.end(), found.value.begin(), found.value.end());
      if (values.size() > 1 &&
          !std::ranges::find(options, found.string_key, &Option::name)->repeats) {
        usage_error("--" + found.string_key + " is given twice");
      }
    }
  } catch (const po::unknown_option& error) {
    const std::string name = error.get_option_name().substr(0, error.get_option_name().find('='));
    const std::string hint = suggestion(name, names);
    usage_error(std::string(command.name) + " has no option " + name +
                (hint.empty() ? see_help : hint));
  } catch (const po::error& error) {
    usage_error(error.what() + see_help);
  }
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(values_.at(name).front()) : std::nullopt;
}

std::string Arguments::required(const std::string& name) const {
  if (!has(name))
    usage_error(std::string(command_.name) + " needs --" + name +
                ", as in: " + std::string(command_.example));
  return values_.at(name).front();
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

void Arguments::bad_value(const std::string& name, const std::string& expected) const {
  usage_error("--" + name + " takes " + expected + ", not \"" + required(name).substr(0, 60) +
              "\"");
}

std::optional<std::uint64_t> Arguments::count(const std::string& name, std::uint64_t most) const {
  if (!has(name)) return std::nullopt;
  const std::optional<std::uint64_t> value = scaled(required(name), 1000, false);
  if (!value) bad_value(name, "a whole number below 2^64, such as 5000, 1e7 or 10M");
  if (*value > most) bad_value(name, "at most " + std::to_string(most));
  return value;
}

std::optional<std::uint64_t> Arguments::size(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::optional<std::uint64_t> value = scaled(required(name), 1024, true);
  if (!value || *value == 0) bad_value(name, "a size, such as 512M or 4G");
  return value;
}

std::optional<double> Arguments::real(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::string value = required(name);
  const bool percent = value.ends_with('%');
  const char* const end = value.data() + value.size() - (percent ? 1 : 0);
  double number = 0;
  const auto [stop, error] = std::from_chars(value.data(), end, number);
  if (stop != end || error != std::errc() || !std::isfinite(number))
    bad_value(name, "a number, such as 0.01 or 1e-4");
  return percent ? number / 100 : number;
}

std::vector<std::filesystem::path> Arguments::operands(std::size_t least, std::size_t most) const {
  if (operands_.size() < least || operands_.size() > most) {
    usage_error("usage: bitsieve " + std::string(command_.name) + " " +
                std::string(command_.operands));
  }
  return operands_;
}

}  // namespace cli
