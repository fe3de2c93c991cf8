#include "kinds/describe.h"
#include "kinds/table.h"
#include "merge/inputs.h"

namespace bitsieve {

void require_same_keys(const Store& a, const Store& b) {
  if (a.scheme().rule != b.scheme().rule) {
    fail(ErrorCode::refused,
         "{} has the key rule {} and {} has {}, so they spell keys differently; build both with "
         "the same <key>",
         a.name(), to_string(a.scheme().rule), b.name(), to_string(b.scheme().rule));
  }
  if (a.kind().id != b.kind().id && !(is_exact(a.kind().id) && is_exact(b.kind().id))) {
    fail(ErrorCode::refused,
         "{} is a {} file and {} is a {} file; build one of them again with <like> the other",
         a.name(), a.kind().name, b.name(), b.kind().name);
  }
}

Info merge(const fs::path& out, const std::vector<fs::path>& paths, const MergeOptions& options) {
  if (paths.empty()) fail(ErrorCode::invalid_argument, "merge needs at least one input");
  if (options.fpr && !(*options.fpr > 0 && *options.fpr <= 1)) {
    fail(ErrorCode::invalid_argument, "<fpr> must be above 0 and at most 1");
  }
  const Budget budget(options.resources, out);
  Output output(out, budget);
  Contents& contents = output.contents;
  Stores inputs;
  for (const fs::path& path : paths) {
    std::error_code missing;
    const bool replaced = fs::equivalent(path, out, missing) || path == out;
    Store& input = *inputs.emplace_back(std::make_unique<Store>(path, find_kind));
    require_same_keys(*inputs.front(), input);
    if (replaced) {
      output.terms.sources.push_back({input.id(), input.word(Word::epoch)});
      // A writer that had joined by now could still add without moving the epoch.
      require_replaceable(out);
    }
    if (input.was_interrupted()) contents.notes |= kNoteInterrupted;
    if (input.was_sealed_unchecked() ||
        (input.state() == State::unclean && verify_store(input, budget).unchecked_pages != 0))
      contents.notes |= kNoteSealedUnchecked;
    if (inputs.size() == 1) {
      output.terms.set_rule(input.scheme().rule, options.key);
      require_replaceable(out, output.terms);
      contents.attachment = input.read_blob(input.header().attachment, "attachment");
    }
    contents.exceptions =
        merge_exceptions(std::move(contents.exceptions), std::span(inputs).first(inputs.size() - 1),
                         input, options.op);
    input.freeze();
  }
  std::vector<Scan> scans;
  for (const auto& input : inputs) scans.emplace_back(*input, inputs.size() <= kFewFiles);
  ops_of(*inputs.front()).merge(output, inputs, options);
  return commit(output);
}

}  // namespace bitsieve
