#include <algorithm>

#include "base/pipeline.h"
#include "ops/combine.h"
#include "store/describe.h"

namespace bitsieve {

PageFeed feed_of(const Segment& segment) {
  return [&segment](u64 first, u64 count, const Segment::TakePage& take) {
    segment.scan(first, count, take);
  };
}

void combine_pages(SegmentWriter& writer, MergeOp op, std::span<const PageFeed> feeds,
                   const Budget& budget) {
  const Kind kind = writer.kind();
  std::vector<Window> windows(slots_for(budget.threads));
  // Windows end where the file's huge pages do, so that each is written without a copy.
  const u64 lead =
      (writer.entry().offset + writer.entry().table_bytes(kind)) / kPageBytes % kWindowPages;
  const auto work = [&](const Job& job) {
    const u64 first = std::max(job.number * kWindowPages, lead) - lead;
    const u64 end = std::min((job.number + 1) * kWindowPages - lead, writer.pages());
    Window& window = windows[job.slot];
    window.open(first, end - first);
    for (const PageFeed& feed : feeds) {
      const MergeOp step = &feed == feeds.data() ? MergeOp::unite : op;
      u64 next = first;
      const auto skip_to = [&](u64 number) {
        for (; step == MergeOp::intersect && next < number; ++next) {
          if (window.is_marked(next)) std::memset(window.page(next), 0, kPageBytes);
        }
        next = number + 1;
      };
      feed(first, end - first, [&](u64 number, const u8* page) {
        skip_to(number);
        if (!combine_cells(kind, step, window.page(number), page, kPageBytes)) {
          fail(ErrorCode::refused,
               "a counter would go below zero: only a subset of a counting filter's keys ",
               "can be subtracted from it");
        }
      });
      skip_to(end);
    }
    window.seal(kind, first, end);
  };
  run_jobs(budget.threads, ceil_div(writer.pages() + lead, kWindowPages), work,
           [&](const Job& job) {
             const Window& window = windows[job.slot];
             writer.append(window, window.first(), window.end());
             budget.report("merging", window.end() * kPageBytes, writer.pages() * kPageBytes);
           });
  writer.finish();
}

void require_same_keys(const Store& a, const Store& b) {
  if (a.design().rule != b.design().rule) {
    fail(ErrorCode::refused, a.name(), " has the key rule ", to_string(a.design().rule), " and ",
         b.name(), " has ", to_string(b.design().rule),
         ", so they spell keys differently; build both with the same --key");
  }
  if (a.kind() != b.kind() && !(is_exact(a.kind()) && is_exact(b.kind()))) {
    fail(ErrorCode::refused, a.name(), " is a ", to_string(a.kind()), " file and ", b.name(),
         " is a ", to_string(b.kind()), " file; build one of them again with --like the other");
  }
}

const char* unlikeness(const Store& a, const Store& b) {
  if (a.design() != b.design()) return "hashes or seeds";
  if (a.segments().size() != 1 || b.segments().size() != 1) return "segments";
  const SegmentEntry& first = a.segments().front()->entry();
  const SegmentEntry& second = b.segments().front()->entry();
  if (same_cells(first, second)) return nullptr;
  return first.cells == second.cells && first.k == second.k ? "salts" : "sizes";
}

void require_alike(const Store& a, const Store& b, const char* action) {
  const char* const difference = unlikeness(a, b);
  if (difference == nullptr) return;
  fail(ErrorCode::refused, "cannot ", action, " ", a.name(), " and ", b.name(), ": their ",
       difference,
       " are not alike; build both with --like one file that is large enough for either");
}

Info merge(const fs::path& out, const std::vector<fs::path>& paths, const MergeOptions& options) {
  if (paths.empty()) fail(ErrorCode::invalid_argument, "merge needs at least one input");
  if (options.fpr && !(*options.fpr > 0 && *options.fpr <= 1)) {
    fail(ErrorCode::invalid_argument, "--fpr must be above 0 and at most 1");
  }
  const Budget budget(options.resources, out);
  Output output(out, budget);
  Contents& contents = output.contents;
  Stores inputs;
  for (const fs::path& path : paths) {
    std::error_code missing;
    const bool replaced = fs::equivalent(path, out, missing) || path == out;
    Store& input = *inputs.emplace_back(std::make_unique<Store>(path));
    require_same_keys(*inputs.front(), input);
    if (replaced) {
      output.terms.sources.push_back({input.id(), input.word(Word::epoch)});
      // A writer that had joined by now could still add without moving the epoch.
      require_replaceable(out);
    }
    if (was_interrupted(input)) contents.notes |= kNoteInterrupted;
    if (was_sealed_unchecked(input) ||
        (input.state() == State::unclean && verify_store(input, budget).unchecked_pages != 0))
      contents.notes |= kNoteSealedUnchecked;
    if (inputs.size() == 1) {
      output.terms.set_rule(input.design().rule, options.key);
      require_replaceable(out, output.terms);
      contents.attachment = input.read_blob(input.header().attachment, "attachment");
    }
    contents.exceptions =
        merge_exceptions(std::move(contents.exceptions), std::span(inputs).first(inputs.size() - 1),
                         input, options.op);
    input.freeze();
  }
  std::vector<Scan> scans;
  for (const auto& input : inputs) scans.emplace_back(*input, inputs.size() <= kFewInputs);
  if (is_exact(inputs.front()->kind())) {
    merge_sets(output, inputs, options.op, budget);
  } else {
    merge_filters(output, inputs, options, budget);
  }
  return output.commit();
}

}  // namespace bitsieve
