#include "os/watcher.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <set>

#include "base/hazard.h"
#include "os/file.h"

namespace bitsieve {
namespace {

using namespace std::chrono_literals;

class Watcher {
 public:
  // Never destroyed, since the thread may outlive main().
  static Watcher& one() {
    static auto* const kOne = new Watcher;
    return *kOne;
  }

  std::mutex& mutex() { return mutex_; }

  void add(Watch* watch) {
    const std::lock_guard lock(mutex_);
    if (!thread_ && (errno = start()) != 0) fail_system({}, "start a thread to follow files");
    watches_.insert(watch);
  }

  void remove(Watch* watch) {
    std::unique_lock lock(mutex_);
    watches_.erase(watch);
    changed_.wait(lock, [&] { return busy_ != watch; });
    if (!watches_.empty() || !thread_) return;
    const pthread_t thread = *std::exchange(thread_, std::nullopt);
    changed_.notify_all();
    lock.unlock();
    ::pthread_join(thread, nullptr);
  }

 private:
  Watcher() {
    ::pthread_atfork([] { one().mutex_.lock(); }, [] { one().mutex_.unlock(); },
                     [] { one().restart(); });
  }

  // Returns an errno, or 0. The program's signals are not for this thread.
  int start() {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    for (const int fault : {SIGBUS, SIGSEGV}) sigdelset(&all, fault);
    ::pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_t thread{};
    const int error = ::pthread_create(
        &thread, nullptr, [](void*) -> void* { return one().run(), nullptr; }, nullptr);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (error == 0) thread_ = thread;
    return error;
  }

  // At once: a worker may wait for hours for its first lookup, which must not find an old file.
  void restart() {
    new (&changed_) std::condition_variable;
    busy_ = nullptr;
    thread_.reset();
    if (!watches_.empty()) start();
    mutex_.unlock();
  }

  void run() {
    ::pthread_setname_np(::pthread_self(), "bitsieve-follow");
    std::unique_lock lock(mutex_);
    const auto is_ended = [this] { return thread_ != ::pthread_self(); };
    // With thousands of files, it looks less often.
    for (bool first = true; !changed_.wait_for(
             lock, std::max<std::chrono::microseconds>(5ms, 100us * watches_.size()), is_ended);) {
      for (auto next = watches_.begin(); next != watches_.end() && !is_ended();) {
        Watch* const watch = busy_ = *next;
        lock.unlock();
        if (std::exchange(first, false)) Hazard::make_quick();
        watch->look();
        lock.lock();
        busy_ = nullptr;
        changed_.notify_all();
        next = watches_.upper_bound(watch);
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<Watch*> watches_;
  Watch* busy_ = nullptr;
  std::optional<pthread_t> thread_;
};

}  // namespace

Watch::Watch(Look look) : look_(std::move(look)) {
  Watcher::one().add(this);
}

Watch::~Watch() {
  ending_ = true;
  Watcher::one().remove(this);
}

std::unique_lock<std::mutex> hold_off_forks() {
  return std::unique_lock(Watcher::one().mutex());
}

}  // namespace bitsieve
