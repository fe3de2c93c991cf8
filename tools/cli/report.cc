#include "report.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "console.h"

namespace cli {
namespace {

using bitsieve::Info;

constexpr const char* kInterrupted =
    "a change of counts stopped half way, so they may be off by its keys";
constexpr const char* kSealedUnchecked =
    "after a writer died, the pages that it had changed were sealed without a check";

std::string state_text(bitsieve::State state) {
  constexpr std::array kTexts = {
      "sealed", "being written",
      "unclean: a writer died; answers are right, and the next writer seals it"};
  return kTexts.at(static_cast<std::size_t>(state));
}

std::string strip(const bitsieve::SegmentInfo& segment) {
  constexpr std::array kBars = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text = "|";
  for (const double fill : segment.strip) {
    text += kBars.at(fill == 0 ? 0 : std::clamp<std::size_t>(std::lround(8 * fill), 1, 8));
  }
  return text + "|";
}

// And a capacity, which adds use up.
bool has_probes(const Info& info) {
  return !is_exact(info.kind) && facts_of(info.kind).in_place;
}

std::string scheme_rows(const Info& info) {
  std::string text = row("kind", to_string(info.kind) + (is_exact(info.kind) ? " (exact)" : "") +
                                     ", format " + std::to_string(info.format_version)) +
                     row("key rule", to_string(info.key_rule));
  if (is_exact(info.kind)) return text;
  const bool funnelled = info.funnel != bitsieve::Funnel::bytes;
  const bool salted = std::ranges::any_of(info.segments, &bitsieve::SegmentInfo::salt);
  return text + row("hash", to_string(info.hash) +
                                (funnelled ? ", funnel " + to_string(info.funnel)
                                           : ", seed " + std::to_string(info.seed)) +
                                (salted ? ", salted" : ""));
}

std::string size_rows(const Info& info) {
  std::string size = size_text(info.file_bytes);
  if (info.keys.value != 0 && (!is_exact(info.kind) || info.limit_bytes)) {
    const auto bits = [&](std::uint64_t bytes) {
      return short_number(8 * static_cast<double>(bytes) / info.keys.approximate());
    };
    size += ", " + bits(info.file_bytes) + " bits a key";
    if (info.limit_bytes)
      size += (is_exact(info.kind) ? "; random values like these need "
                                   : "; no filter at this target takes under ") +
              bits(*info.limit_bytes);
  }
  std::string text = row("size", size);
  text += row("m", grouped(info.m) + " " + std::string(facts_of(info.kind).cells));
  if (has_probes(info)) text += row("k", std::to_string(info.k));
  if (info.segments.size() == 1 && !info.segments.front().range.empty())
    text += row("range", info.segments.front().range);
  return text;
}

std::string annotation_rows(const Info& info) {
  std::string text = info.content_id.empty() ? "" : row("content id", info.content_id);
  for (const auto& [name, value] : info.meta)
    text += row("note", bitsieve::printable(name + "=" + value));
  for (const bitsieve::Label& label : info.labels)
    text += row("list", grouped(label.keys.decimal) + (label.keys == 1 ? " key in " : " keys in ") +
                            bitsieve::printable(label.name));
  return text;
}

std::string segment_rows(const Info& info) {
  std::string text;
  for (std::size_t i = 0; i < info.segments.size(); ++i) {
    const bitsieve::SegmentInfo& segment = info.segments[i];
    std::string facts = grouped(segment.keys) + " keys, ";
    if (facts_of(info.kind).in_place) facts += percent(segment.fill) + " set, ";
    if (has_probes(info)) facts += "k " + std::to_string(segment.k) + ", ";
    facts += is_exact(info.kind) ? segment.range : "rate " + short_number(segment.fpr_now);
    if (info.segments.size() > 1) text += row("segment " + std::to_string(i), facts);
    if (!segment.strip.empty()) text += row("", strip(segment));
  }
  return text;
}

}  // namespace

std::string row(std::string label, const std::string& value) {
  label.resize(14, ' ');
  return label + value + "\n";
}

std::string percent(double share) {
  return short_number(100 * share) + "%";
}

std::string describe_file(const std::string& name, const Info& info) {
  std::string text = row("file", bitsieve::printable(name)) + scheme_rows(info) +
                     row("state", state_text(info.state));
  if (info.interrupted)
    text +=
        row("warning",
            kInterrupted + std::string(facts_of(info.kind).removes ? "; removes are refused" : ""));
  if (info.sealed_unchecked) text += row("warning", kSealedUnchecked);
  const bool has_capacity = has_probes(info) && info.capacity != 0;
  text +=
      row("keys",
          keys_text(info) +
              (has_capacity
                   ? ", " + percent(info.keys.approximate() / static_cast<double>(info.capacity)) +
                         " of a capacity of " + grouped(info.capacity)
                   : ""));
  if (info.exceptions != 0) text += row("exceptions", grouped(info.exceptions));
  if (info.stuck_counters)
    text +=
        row("stuck", grouped(*info.stuck_counters) + " counters are at their maximum and stay so");
  if (!is_exact(info.kind)) {
    text +=
        row("rate", short_number(info.fpr_now) + " now, target " + short_number(info.fpr_target) +
                        (info.fpr_now > 1.1 * info.fpr_target ? "; ABOVE ITS TARGET" : ""));
  }
  text += size_rows(info);
  if (facts_of(info.kind).in_place)
    text += row("set", percent(info.fill) + " of the " + std::string(facts_of(info.kind).cells));
  return text + segment_rows(info) + annotation_rows(info) +
         row("not checked", "the pages themselves; `bitsieve verify` reads them");
}

std::string describe_plan(const Info& info) {
  std::string text = scheme_rows(info);
  if (!is_exact(info.kind)) {
    text += row("capacity", grouped(info.capacity) + " keys") +
            row("rate", short_number(info.fpr_now) + " at capacity, target " +
                            short_number(info.fpr_target));
  }
  return text + size_rows(info);
}

std::string describe_verification(const std::string& name, const bitsieve::Verification& result) {
  std::string text = bitsieve::printable(name) + ": ok, " + grouped(result.pages) +
                     (result.pages == 1 ? " page, " : " pages, ") + state_text(result.state);
  if (result.unchecked_pages != 0)
    text += "; " + grouped(result.unchecked_pages) + " changed pages could not be checked";
  if (result.sealed_unchecked) text += std::string("; ") + kSealedUnchecked;
  return text + (result.interrupted ? std::string("; ") + kInterrupted : "") + "\n";
}

}  // namespace cli
