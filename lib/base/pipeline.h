// The library's one way to use threads.
#pragma once

#include <functional>

#include "base/numbers.h"

namespace bitsieve {

// Where a job runs. A slot holds one job's data from its claim to its finish; a thread's own data
// is only for `work`.
struct Job {
  u64 number = 0;
  unsigned slot = 0;
  unsigned thread = 0;
};

struct Pipeline {
  // One at a time; false when there are no more jobs. It may block.
  std::function<bool(const Job&)> claim = {};
  // In parallel.
  std::function<void(const Job&)> work = {};
  // One at a time, in the order of the claims. Optional.
  std::function<void(const Job&)> finish = {};
  // Called after a failure, to release a `claim` that is blocked. Optional.
  std::function<void()> interrupt = {};
  // Asked after a claim. If true, nothing more is claimed until this job has finished. Optional.
  std::function<bool(const Job&)> is_large = {};
};

// The spare slots let a thread go on while its last job waits for its turn to finish.
constexpr unsigned slots_for(unsigned threads) {
  return threads == 1 ? 1 : 2 * threads;
}

// A failure is thrown here once all earlier jobs have finished, so the error that is reported
// does not depend on timing.
void run_pipeline(unsigned threads, const Pipeline& stages);

// Runs the jobs numbered from 0 up to `count`.
void run_jobs(unsigned threads, u64 count, const std::function<void(const Job&)>& work,
              const std::function<void(const Job&)>& finish = {});

}  // namespace bitsieve
