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

  void serve(unsigned thread) {
    Job job{.thread = thread};
    while (claim(job)) {
      if (thread == 0 && job.number == 0) start_helpers();
      Slot& slot = slots_[job.slot];
      if (!slot.error) slot.error = attempt(stages_.work, job);
      hand_in(slot, thread);
    }
  }

  void start_helpers() {
    helpers_.reserve(threads_);
    try {
      for (unsigned t = 1; t < threads_; ++t) helpers_.emplace_back([this, t] { serve(t); });
    } catch (const std::system_error&) {
      // The system has no more threads for this process; those that it has do the work.
    }
  }

  bool claim(Job& job) {
    const std::lock_guard one_claim(claim_mutex_);
    if (exhausted_) return false;
    {
      std::unique_lock lock(mutex_);
      slot_freed_.wait(lock, [&] { return failure_ || claimed_ - finished_ < slots_.size(); });
      if (failure_) return false;
    }
    job.number = claimed_;
    job.slot = claimed_ % slots_.size();
    try {
      exhausted_ = !stages_.claim(job);
      if (exhausted_) return false;
    } catch (...) {
      slots_[job.slot].error = std::current_exception();
      exhausted_ = true;
    }
    ++claimed_;
    return true;
  }

  // Whoever completes the oldest job finishes it and all that are ready behind it.
  void hand_in(Slot& done, unsigned thread) {
    std::unique_lock lock(mutex_);
    done.ready = true;
    if (finishing_) return;
    finishing_ = true;
    while (!failure_) {
      const Job job{finished_, static_cast<unsigned>(finished_ % slots_.size()), thread};
      Slot& slot = slots_[job.slot];
      if (!slot.ready) break;
      lock.unlock();
      const std::exception_ptr error = slot.error ? slot.error : attempt(stages_.finish, job);
      lock.lock();
      slot.ready = false;
      failure_ = error;
      ++finished_;
      if (error && stages_.interrupt) stages_.interrupt();
      slot_freed_.notify_all();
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

  std::mutex claim_mutex_;
  u64 claimed_ = 0;
  bool exhausted_ = false;

  std::mutex mutex_;
  std::condition_variable slot_freed_;
  u64 finished_ = 0;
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
