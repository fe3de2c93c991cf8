#include "console.h"
#include "options.h"

namespace cli {
namespace {

// A stated range may be meant for keys to come.
void mention_smaller(const Arguments& args, const bitsieve::Info& info) {
  if (!is_exact(info.kind) || !facts_of(info.kind).in_place || !info.limit_bytes ||
      args.has("range") || args.has("like"))
    return;
  const std::uint64_t packed = *info.limit_bytes + *info.limit_bytes / 8 + 16384;
  if (info.file_bytes > 1 << 20 && info.file_bytes > 4 * packed)
    say("this bitmap has " + bitsieve::size_text(info.file_bytes) +
        "; --kind ranges would take about " + bitsieve::size_text(packed) + " or less");
}

int run(const Arguments& args) {
  const std::string file = args.required("output");
  const bitsieve::Input input = input_from(args, 0);
  bitsieve::Builder builder(file, Named(args).shape(), build_options_from(args));
  const int status = after_input(input, builder.add(input));
  const bitsieve::Info info = builder.commit();
  announce(file, info);
  mention_smaller(args, info);
  return status;
}

}  // namespace

Command build_command() {
  return {"build",
          "-o FILE [INPUT...]",
          "Make a file from keys",
          "It sizes itself for the distinct keys, within the memory budget whatever its size. The "
          "same keys and options give the same bytes.",
          "bitsieve build -o words.bsf /usr/share/dict/words",
          {{kOutput},
           reworded(shape_options(),
                    {{"kind",
                      "default bloom; ranges for ip and uuid, static for domain or --labels, and "
                      "bitmap with --range"},
                     {"seed", "the hash's seed; default 0, with a salt from the keys"}}),
           {{"labels", 0, "", "also store which inputs hold each key, for `bitsieve which`"},
            kMeta,
            kExcept,
            kMinKeys,
            kMinCount},
           input_options(),
           resource_options()},
          run};
}

}  // namespace cli
