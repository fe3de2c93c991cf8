#include "options.h"

#include "console.h"

namespace cli {
namespace {

constexpr std::uint64_t kMostThreads = 1024;
constexpr std::uint64_t kMostReports = 20;

template <class Enum>
std::string choices(const std::vector<Enum>& values) {
  std::string names;
  for (const Enum value : values) names += (names.empty() ? "" : "|") + to_string(value);
  return names;
}

}  // namespace

Options shape_options() {
  static const std::string kKinds = choices(bitsieve::kinds());
  static const std::string kHashes = choices(bitsieve::hashes());
  return {
      {"kind", 0, kKinds,
       "default bloom; ranges for ip and uuid, static for domain, and bitmap with --range"},
      {"fpr", 0, "RATE", "the false-positive rate; default 1e-4, and 1e-9 with --key domain"},
      {"capacity", 0, "N", "distinct keys to make room for, as 10000000, 1e7 or 10M"},
      {"range", 0, "A..B", "the values of a bitmap or tally, ends included"},
      {"like", 0, "FILE", "take the kind, size, hash, seed, salt and key rule of this file"},
      kKeyRule,
      {"seed", 0, "N", "the hash's seed; default 0"},
      {"bits-per-key", 0, "BITS", "size a classic filter by this instead of --fpr"},
      {"probes", 0, "K", "the bits that a key sets in a classic filter"},
      {"hash", 0, kHashes, "a classic filter's hash; default xxh3"},
      kFunnel,
  };
}

Options input_options() {
  return {
      {"field", 'f', "N",
       "the key is field N, from 1; 3,5 are two keys, 1..2 a range, and 0 the whole line", true},
      {"delimiter", 'd', "C", "fields end at this character instead of at blanks"},
      {"column", 0, "NAME", "the key is this column of a table, or the range START..END", true},
      {"json-field", 0, "PATH", "the key is on this path, such as a.b, in JSON lines or a document",
       true},
      {"quotes", 0, "csv|backslash|none", "how a table quotes its cells; default csv"},
      {"null", 'z', "", "records end with NUL instead of a line end"},
      {"encoding", 0, "NAME", "the input's encoding, such as cp1252; default UTF-8"},
      {"skip-bad", 0, "", "count bad keys instead of failing"},
  };
}

Options resource_options() {
  return {
      {"memory", 0, "SIZE", "the memory budget, at least 32M; default half of what is free"},
      {"threads", 0, "N", "default: the processors that this process may use"},
      {"temp-dir", 0, "DIR", "where to spill; default beside the filter"},
  };
}

Options reworded(Options options, const std::map<std::string_view, std::string_view>& helps) {
  for (Option& option : options) {
    if (helps.contains(option.name)) option.help = helps.at(option.name);
  }
  return options;
}

std::optional<std::uint64_t> Named::count(const std::string& name) const {
  if (name == "memory") return args_.size(name);
  if (name != "threads") return args_.count(name);
  const std::optional<std::uint64_t> threads = args_.count(name, kMostThreads);
  if (threads == 0U) usage_error("--threads must be at least 1");
  return threads;
}

std::function<void(const bitsieve::Progress&)> Named::progress() const {
  return progress_bar();
}

bitsieve::BuildOptions build_options_from(const Arguments& args) {
  bitsieve::BuildOptions options = Named(args).build();
  if (args.has("except")) {
    const std::vector<std::string> files = args.all("except");
    options.except = Named(args).input();
    options.except->files = {files.begin(), files.end()};
  }
  return options;
}

bitsieve::Input input_from(const Arguments& args, std::size_t skip) {
  const std::vector<std::filesystem::path> operands = args.operands(skip);
  bitsieve::Input input = Named(args).input();
  input.files = {operands.begin() + static_cast<std::ptrdiff_t>(skip), operands.end()};
  input.skip_bad = args.has("skip-bad");
  input.report = [reports = std::uint64_t{0}](std::string_view message) mutable {
    if (++reports <= kMostReports) say(message);
  };
  input.stream = args.has("stream");
  input.spelling = spell;
  return input;
}

void check_expressions(const Arguments& args, const bitsieve::Input& input) {
  if (!args.has("expression")) return;
  if (!input.files.empty() || args.has("column") || args.has("json-field"))
    usage_error("give -e or input, not both");
  if (args.has("field") || !input.encoding.empty()) usage_error("-e takes a whole key, in UTF-8");
}

bitsieve::OpenOptions following(const Arguments& args) {
  const auto keep_old = [](const bitsieve::Error& error) {
    say(error.message(spell) + "; still answering from the old file");
  };
  return {true, keep_old, Named(args).resources(), /*in_background=*/false};
}

int after_input(const bitsieve::Input& input, const bitsieve::InputStats& stats, int status) {
  if (stats.other_rules != 0)
    say("passed over " + grouped(stats.other_rules) +
        (stats.other_rules == 1 ? " rule that blocks" : " rules that block") +
        " no whole name or range");
  if (stats.bad_keys == 0) return status;
  const std::string count =
      grouped(stats.bad_keys) + (stats.bad_keys == 1 ? " bad key" : " bad keys");
  if (input.skip_bad) {
    say("skipped " + count);
    return status;
  }
  if (stats.bad_keys > kMostReports) say(count + " in all; --skip-bad only counts them");
  return kTrouble;
}

}  // namespace cli
