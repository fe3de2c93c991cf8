#include "change.h"
#include "console.h"
#include "options.h"

namespace cli {
namespace {

constexpr double kDedupFpr = 1e-8;

// The options must agree with a file that exists, so that the same command works on every run.
void require_agreement(const Arguments& args, const std::filesystem::path& file) {
  if (!args.has("key") && !args.has("kind") && !args.has("fpr") && !args.has("seed") &&
      !args.has("hash"))
    return;
  const bitsieve::Info info = bitsieve::inspect(file);
  const auto require = [&](const char* name, bool agrees, const std::string& stored) {
    if (!agrees)
      usage_error(file.string() + " was made with --" + name + " " + stored +
                  "; leave that option out, or use a new file");
  };
  const auto same_name = [&](const char* name, const std::string& stored) {
    require(name, args.text(name).value_or(stored) == stored, stored);
  };
  same_name("key", to_string(info.key_rule));
  same_name("kind", to_string(info.kind));
  same_name("hash", to_string(info.hash));
  require("seed", args.count("seed").value_or(info.seed) == info.seed, std::to_string(info.seed));
  require("fpr", args.real("fpr").value_or(info.fpr_target) >= info.fpr_target,
          short_number(info.fpr_target));
}

void create_if_missing(const Arguments& args, const std::filesystem::path& file) {
  if (!exists(file)) {
    bitsieve::ShapeOptions shape = Named(args).loose_shape();
    bitsieve::BuildOptions options = build_options_from(args);
    if (shape.kind && !facts_of(*shape.kind).in_place)
      usage_error("dedup cannot use --kind " + to_string(*shape.kind));
    if (!shape.like && !shape.range && !is_exact(shape.kind.value_or(bitsieve::kDefaultKind))) {
      if (!shape.fpr && !shape.bits_per_key) shape.fpr = kDedupFpr;
      if (!options.key && !options.funnel) options.key = bitsieve::KeyRule::bytes;
      // Some key rules would get a kind that does not change in place.
      if (!shape.kind && !shape.bits_per_key && !shape.probes && !options.hash)
        shape.kind = bitsieve::kDefaultKind;
    }
    try {
      bitsieve::create(file, choose_shape(shape, options), options);
    } catch (const bitsieve::Error&) {
      if (!exists(file)) throw;  // Otherwise another dedup was faster.
    }
  }
  require_agreement(args, file);
}

int run(const Arguments& args) {
  const std::filesystem::path file = args.operands(1).front();
  bitsieve::Input input = input_from(args, 1);
  for (const auto& name : input.files) {
    if (name != "-" && !exists(name))
      usage_error(name.string() + ": cannot open: No such file or directory");
  }
  create_if_missing(args, file);
  auto writer = open_writer(file, Named(args).resources(), input);
  const bitsieve::InputStats stats = writer.dedup(input, print);
  writer.close();
  return after_input(input, stats);
}

}  // namespace

Command dedup_command() {
  return {
      "dedup",
      "FILE [INPUT...]",
      "Print the lines not seen before, and remember them",
      "It creates FILE if need be, at a rate of 1e-8 and with the key rule bytes. A false "
      "positive drops a new line at that rate. A crash may repeat lines and never drops one, "
      "and two processes that share FILE never print the same key. A line counts as printed "
      "once it is written, whether or not its reader survives.",
      "bitsieve dedup seen.bsf today.log",
      {reworded(shape_options(),
                {{"kind", "default bloom, and bitmap with --range"},
                 {"fpr", "the false-positive rate; default 1e-8"},
                 {"key", "which spellings are one key; default bytes, and int for an exact kind"}}),
       input_options(), resource_options()},
      run};
}

}  // namespace cli
