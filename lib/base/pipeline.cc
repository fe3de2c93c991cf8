#include "base/pipeline.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace bitsieve {
namespace {

class Runner {
 public:
  Runner(unsigned threads, const Pipeline& stages)
      : stages_(stages), threads_(threads), slots_(slots_for(threads)) {}

  void run() {
    serve(0);
    for (std::thread& helper : helpers_) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Slot {
    bool ready = false;
    std::exception_ptr error;
  };

  // A thread that has claimed a job does it itself, unless another is idle. Then it goes on
  // claiming, so that a slow source, such as a decompressor, never waits for a thread to wake.
  void serve(unsigned thread) {
    std::unique_lock lock(mutex_);
    while (!failure_) {
      if (started_ < claimed_) {
        work(lock, job_at(started_++, thread));
      } else if (exhausted_) {
        break;
      } else if (can_claim()) {
        while (claim(lock, thread) && idle_ >= claimed_ - started_ && can_claim())
          changed_.notify_one();
        if (exhausted_ || idle_ != 0) changed_.notify_all();
      } else {
        ++idle_;
        changed_.wait(lock);
        --idle_;
      }
    }
  }

  Job job_at(u64 number, unsigned thread) const {
    return {number, static_cast<unsigned>(number % slots_.size()), thread};
  }

  bool can_claim() const {
    return !claiming_ && !exhausted_ && !failure_ && claimed_ - finished_ < slots_.size() &&
           finished_ >= held_until_;
  }

  void start_helpers() {
    helpers_.reserve(threads_);
    try {
      for (unsigned t = 1; t < threads_; ++t) helpers_.emplace_back([this, t] { serve(t); });
    } catch (const std::system_error&) {
      // The system has no more threads for this process; those that it has do the work.
    }
  }

  bool claim(std::unique_lock<std::mutex>& lock, unsigned thread) {
    const Job job = job_at(claimed_, thread);
    claiming_ = true;
    lock.unlock();
    bool found = false;
    const std::exception_ptr error =
        attempt([&](const Job& next) { found = stages_.claim(next); }, job);
    if (found && job.number == 0) start_helpers();
    lock.lock();
    claiming_ = false;
    slots_[job.slot].error = error;
    exhausted_ = !found;
    if (found || error) ++claimed_;
    if (found && stages_.is_large && stages_.is_large(job)) held_until_ = claimed_;
    return found;
  }

  // Whoever completes the oldest job finishes it and all that are ready behind it.
  void work(std::unique_lock<std::mutex>& lock, const Job& own) {
    Slot& done = slots_[own.slot];
    lock.unlock();
    if (!done.error) done.error = attempt(stages_.work, own);
    lock.lock();
    done.ready = true;
    if (finishing_) return;
    finishing_ = true;
    while (!failure_) {
      const Job job = job_at(finished_, own.thread);
      Slot& slot = slots_[job.slot];
      if (!slot.ready) break;
      lock.unlock();
      const std::exception_ptr error = slot.error ? slot.error : attempt(stages_.finish, job);
      lock.lock();
      slot.ready = false;
      failure_ = error;
      ++finished_;
      if (error && stages_.interrupt) stages_.interrupt();
      if (error || !claiming_) changed_.notify_all();
    }
    finishing_ = false;
  }

  static std::exception_ptr attempt(const std::function<void(const Job&)>& stage, const Job& job) {
    try {
      if (stage) stage(job);
    } catch (...) {
      return std::current_exception();
    }
    return nullptr;
  }

  const Pipeline& stages_;
  unsigned threads_;
  std::vector<Slot> slots_;
  std::vector<std::thread> helpers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  u64 claimed_ = 0;
  u64 started_ = 0;
  u64 finished_ = 0;
  u64 held_until_ = 0;
  unsigned idle_ = 0;
  bool exhausted_ = false;
  bool claiming_ = false;
  bool finishing_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_pipeline(unsigned threads, const Pipeline& stages) {
  Runner(threads, stages).run();
}

void run_jobs(unsigned threads, u64 count, const std::function<void(const Job&)>& work,
              const std::function<void(const Job&)>& finish) {
  run_pipeline(count > 1 ? threads : 1,
               {.claim = [count](const Job& job) { return job.number < count; },
                .work = work,
                .finish = finish});
}

}  // namespace bitsieve
