// How each job divides its memory budget.
#pragma once

#include <initializer_list>

#include "base/numbers.h"

namespace bitsieve {

// Sixteenths of a budget's two parts: the one that holds a job's records, and the one in which the
// job works through them.
struct Share {
  unsigned holding = 0;
  unsigned working = 0;
};

constexpr Share half(Share whole) {
  return {whole.holding / 2, whole.working / 2};
}

namespace share {

constexpr bool fit(std::initializer_list<Share> at_once) {
  Share sum;
  for (const Share each : at_once) sum = {sum.holding + each.holding, sum.working + each.working};
  return sum.holding <= 16 && sum.working <= 16;
}

// A build keeps its keys, counts the distinct ones, and then fills windows of pages.
inline constexpr Share kRecords{16, 0};
inline constexpr Share kSpool{0, 2};
inline constexpr Share kCounting{0, 12};
inline constexpr Share kWindows{0, 8};
inline constexpr Share kFillSplit{0, 8};
static_assert(fit({kRecords, kSpool, kCounting}) && fit({kRecords, kWindows, kFillSplit}));

// A round of grouped lookups keeps its spots and its input, and a bit for each answer.
inline constexpr Share kLookups{14, 0};
inline constexpr Share kQueuedInput{2, 0};
inline constexpr Share kAnswers{0, 8};
inline constexpr Share kSpotSplit{0, 6};
static_assert(fit({kLookups, kQueuedInput, kAnswers, kSpotSplit}));

// A dedup looks up in half of that, and finds each key's first occurrence in the other half.
inline constexpr Share kFirsts{0, 8};
static_assert(fit({half(kLookups), half(kLookups), kQueuedInput, half(kAnswers), half(kAnswers),
                   kFirsts}));

// A staged change spools keys and ranges. An add counts the new keys beside their spots, and a
// remove is tried on a copy of a window.
inline constexpr Share kStagedAnswers{0, 4};
inline constexpr Share kCountingNew{0, 8};
static_assert(fit({kSpool, kSpool, kStagedAnswers, kLookups, kSpotSplit}) &&
              fit({kSpool, kStagedAnswers, half(kRecords), half(kRecords), kCountingNew}) &&
              fit({kSpool, kRecords, kWindows, kSpotSplit}));

// Intervals are sorted in runs, which are merged into the result.
inline constexpr Share kUnsorted{8, 0};
inline constexpr Share kRuns{8, 0};
inline constexpr Share kMerging{0, 8};
inline constexpr Share kResult{0, 8};
static_assert(fit({kUnsorted, kRuns, kMerging, kResult}));

// A labelled build sorts its keys likewise. Each then waits with the number of its set, and for a
// filter as a record too. The sets have a small spool.
inline constexpr Share kLabelledRuns{4, 0};
inline constexpr Share kNumbered{3, 0};
inline constexpr Share kSets{1, 0};
inline constexpr Share kNumberedRecords{12, 0};
static_assert(fit({kUnsorted, kLabelledRuns, kMerging, kNumbered, kSets, kResult}) &&
              fit({kNumbered, kSets, kNumberedRecords, kWindows, kFillSplit}));

// A round over many files keeps what each has found, and where that lies.
inline constexpr Share kFindings{0, 1};
static_assert(fit({kLookups, kQueuedInput, kAnswers, kSpotSplit, kFindings, kFindings}));

// The most frequent keys are counted in tables, which are emptied into records.
inline constexpr Share kLeaders{4, 0};
inline constexpr Share kCounts{12, 0};
inline constexpr Share kTables{0, 8};
inline constexpr Share kCountSplit{0, 4};
static_assert(fit({kLeaders, kCounts, kTables, kCountSplit}));

}  // namespace share

}  // namespace bitsieve
