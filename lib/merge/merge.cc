#include "kinds/describe.h"
#include "kinds/table.h"
#include "lookup/filter.h"
#include "merge/merge_exceptions.h"

namespace bitsieve {

namespace {

// The one of their two kinds that takes both files. Throws if there is none, or if their key rules
// differ.
const KindOps& common_kind(const Store& a, const Store& b) {
  if (a.scheme().rule != b.scheme().rule) {
    fail(ErrorCode::refused,
         "{} has the key rule {} and {} has {}, so they spell keys differently; build both with "
         "the same <key>",
         a.name(), to_string(a.scheme().rule), b.name(), to_string(b.scheme().rule));
  }
  if (ops_of(a).takes(ops_of(b))) return ops_of(a);
  if (ops_of(b).takes(ops_of(a))) return ops_of(b);
  fail(ErrorCode::refused,
       "{} is a {} file and {} is a {} file; build one of them again with <like> the other",
       a.name(), a.kind().name, b.name(), b.kind().name);
}

Comparison compare_stores(const Store& a, const Store& b, const Budget& budget, bool keep) {
  Comparison result = common_kind(a, b).compare(a, b, budget, keep);
  result.jaccard = result.either == 0 ? 1 : result.both.approximate() / result.either.approximate();
  return result;
}

}  // namespace

Info merge(const fs::path& out, const std::vector<fs::path>& paths, const MergeOptions& options) {
  require(!paths.empty(), "merge needs at least one input");
  require(!options.fpr || (*options.fpr > 0 && *options.fpr <= 1),
          "<fpr> must be above 0 and at most 1");
  const Budget budget(options.resources, out);
  Output output(out, budget);
  Contents& contents = output.contents;
  Stores inputs;
  const Store* leader = nullptr;  // Its kind takes all the inputs so far.
  for (const fs::path& path : paths) {
    std::error_code missing;
    const bool replaced = fs::equivalent(path, out, missing) || path == out;
    Store& input = *inputs.emplace_back(std::make_unique<Store>(path, find_kind));
    require_unlabelled(input, "a merge");
    if (leader == nullptr || &common_kind(*leader, input) != &leader->kind()) leader = &input;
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
      // A name and its parent have no cell in common, though the one covers the other.
      if (input.scheme().rule == KeyRule::domain && options.op != MergeOp::unite &&
          paths.size() > 1) {
        fail(ErrorCode::refused, path,
             "its names cover those under them, so it merges only by <op union>; pass the names of "
             "one list through `bitsieve query`, and build from what is left");
      }
      output.terms.set_rule(input.scheme().rule, options.key);
      require_replaceable(out, output.terms);
      contents.attachment = input.read_attachment();
      contents.annotations = input.annotations();
    }
    std::erase_if(contents.annotations.meta, [&](const auto& note) {
      return std::ranges::count(input.annotations().meta, note) == 0;
    });
    contents.exceptions =
        merge_exceptions(std::move(contents.exceptions), std::span(inputs).first(inputs.size() - 1),
                         input, options.op);
    input.freeze();
  }
  std::vector<Scan> scans;
  for (const auto& input : inputs) scans.emplace_back(*input, inputs.size() <= kFewFiles);
  ops_of(*leader).merge(output, inputs, options);
  return commit(output);
}

Comparison compare(const fs::path& a, const fs::path& b, const Resources& resources) {
  const Store first(a, find_kind);
  const Store second(b, find_kind);
  const std::array scans = {Scan(first), Scan(second)};
  return compare_stores(first, second, Budget(resources, {}), false);
}

Comparison compare(const Filter& a, const Filter& b) {
  const auto first = FilterAccess::store(a);
  const auto second = FilterAccess::store(b);
  const bool keep = first->end() + second->end() <= first->budget().map_room;
  std::vector<Scan> scans;
  for (const Store* store : {first.get(), second.get()}) {
    if (!std::ranges::all_of(store->segments(), &Segment::all_checked)) scans.emplace_back(*store);
  }
  return compare_stores(*first, *second, first->budget(), keep);
}

}  // namespace bitsieve
