#pragma once

#include <bitsieve/filter.h>
#include <bitsieve/info.h>
#include <bitsieve/types.h>

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace bitsieve {

enum class MergeOp { unite, intersect, subtract, exclusive_or };

// Takes the command's names: union, intersect, subtract, xor.
BITSIEVE_API MergeOp parse_merge_op(std::string_view name);

struct MergeOptions {
  MergeOp op = MergeOp::unite;     // `subtract` takes all the others from the first.
  std::optional<double> fpr = {};  // Refuses a result whose target rate would be higher.
  Resources resources = {};
  std::optional<KeyRule> key = {};  // The inputs' key rule, to replace a file that has another.
};

// Combines files in constant memory, and replaces `out`, which may be one of them, in one step.
// What would be unsound is refused, with the sound alternative.
BITSIEVE_API Info merge(const std::filesystem::path& out,
                        const std::vector<std::filesystem::path>& inputs,
                        const MergeOptions& options = {});

struct Comparison {
  Count a, b, either, both, only_a, only_b;
  double jaccard = 0;
  bool exact = false;
};

// Exact for exact kinds; an estimate for like filters; refused for others.
[[nodiscard]] BITSIEVE_API Comparison compare(const std::filesystem::path& a,
                                              const std::filesystem::path& b,
                                              const Resources& resources = {});
// The same for open filters, with the resources of `a`. Their pages are checked only once.
[[nodiscard]] BITSIEVE_API Comparison compare(const Filter& a, const Filter& b);

}  // namespace bitsieve
