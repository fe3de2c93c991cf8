#include "base/pipeline.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace bitsieve {
namespace {

using namespace std::chrono_literals;

enum class Stage { claim, work, finish };

struct Failure {
  Stage stage;
  u64 job;
};

// The earlier job is slow to fail, so that the later one does so first wherever it can.
TEST(Pipeline, ReportsTheFailureOfTheEarliestJobAfterAllBeforeIt) {
  for (const unsigned threads : {1, 2, 5}) {
    for (const Stage early : {Stage::claim, Stage::work, Stage::finish}) {
      for (const Stage late : {Stage::claim, Stage::work, Stage::finish}) {
        std::vector<u64> finished;
        bool interrupted = false;
        const auto pass = [&](Stage stage, const Job& job) {
          if (job.number == 3 && stage == early) std::this_thread::sleep_for(5ms);
          if ((job.number == 3 && stage == early) || (job.number == 4 && stage == late))
            throw Failure{stage, job.number};
          return true;
        };
        try {
          run_pipeline(threads, {.claim = [&](const Job& job) { return pass(Stage::claim, job); },
                                 .work = [&](const Job& job) { pass(Stage::work, job); },
                                 .finish =
                                     [&](const Job& job) {
                                       pass(Stage::finish, job);
                                       finished.push_back(job.number);
                                     },
                                 .interrupt = [&] { interrupted = true; }});
          ADD_FAILURE() << "nothing was thrown";
        } catch (const Failure& failure) {
          EXPECT_EQ(failure.job, 3U);
          EXPECT_EQ(failure.stage, early);
        }
        EXPECT_EQ(finished, (std::vector<u64>{0, 1, 2}));
        EXPECT_TRUE(interrupted);
      }
    }
  }
}

TEST(Pipeline, ClaimsNothingWhileALargeJobIsUnderWay) {
  std::atomic<u64> finished = 0;
  u64 too_early = 0;
  run_pipeline(4, {.claim =
                       [&](const Job& job) {
                         too_early += job.number % 3 == 1 && finished != job.number ? 1 : 0;
                         return job.number < 60;
                       },
                   .work = [](const Job&) { std::this_thread::sleep_for(200us); },
                   .finish = [&](const Job&) { ++finished; },
                   .is_large = [](const Job& job) { return job.number % 3 == 0; }});
  EXPECT_EQ(finished, 60U);
  EXPECT_EQ(too_early, 0U);
}

}  // namespace
}  // namespace bitsieve
