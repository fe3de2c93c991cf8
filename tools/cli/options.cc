#include "options.h"

#include <algorithm>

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

std::optional<char> delimiter_from(const Arguments& args) {
  const std::optional<std::string> text = args.text("delimiter");
  if (!text) return std::nullopt;
  if (*text == "\\t" || *text == "tab") return '\t';
  if (text->size() != 1) usage_error("--delimiter takes one ASCII character, or \\t");
  return text->front();
}

}  // namespace

Options shape_options() {
  static const std::string kKinds = choices(bitsieve::kinds());
  static const std::string kHashes = choices(bitsieve::hashes());
  return {
      {"kind", 0, kKinds,
       "default bloom, or ranges with --key ip; static is smaller, and never changes"},
      {"fpr", 0, "RATE", "the false-positive rate; default 1e-4"},
      {"capacity", 0, "N", "distinct keys to make room for, as 10000000, 1e7 or 10M"},
      {"range", 0, "A..B", "the values of a bitmap or tally, ends included"},
      {"like", 0, "FILE", "take the kind, size, hash, seed, salt and key rule of this file"},
      kKeyRule,
      {"seed", 0, "N", "the hash's seed; default 0, with a salt from the keys"},
      {"bits-per-key", 0, "BITS", "size a classic filter by this instead of --fpr"},
      {"probes", 0, "K", "the bits that a key sets in a classic filter"},
      {"hash", 0, kHashes, "a classic filter's hash; default xxh3"},
      kFunnel,
  };
}

Options input_options() {
  return {
      {"field", 'f', "N", "the key is field N, from 1; 0 is the whole line"},
      {"delimiter", 'd', "C", "fields end at this character instead of at blanks"},
      {"column", 0, "NAME", "the key is this column of a CSV or TSV table"},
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
    options.except = {.files = {files.begin(), files.end()},
                      .nul_terminated = args.has("null"),
                      .encoding = args.text("encoding").value_or("")};
  }
  // A table of exceptions is taken to have the input's column.
  if (options.except && std::ranges::all_of(options.except->files, [](const auto& file) {
        return file.extension() == ".csv" || file.extension() == ".tsv";
      })) {
    options.except->column = args.text("column");
  }
  return options;
}

bitsieve::Input input_from(const Arguments& args, std::size_t skip) {
  const std::vector<std::filesystem::path> operands = args.operands(skip);
  return {
      .files = {operands.begin() + static_cast<std::ptrdiff_t>(skip), operands.end()},
      .field = args.count("field", UINT16_MAX),
      .delimiter = delimiter_from(args),
      .column = args.text("column"),
      .nul_terminated = args.has("null"),
      .encoding = args.text("encoding").value_or(""),
      .skip_bad = args.has("skip-bad"),
      .report =
          [reports = std::uint64_t{0}](std::string_view message) mutable {
            if (++reports <= kMostReports) say(message);
          },
      .stream = args.has("stream"),
      .spelling = spell,
  };
}

int after_input(const bitsieve::Input& input, const bitsieve::InputStats& stats, int status) {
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
