// One thread that looks after all the files that a process follows. It runs while there are any,
// and starts again in a child of fork().
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "base/numbers.h"

namespace bitsieve {

// While it lasts, the thread calls `look` every few milliseconds.
class Watch : Pinned {
 public:
  // `look` does not throw, and should end soon once its argument is set.
  using Look = std::function<void(const std::atomic<bool>& ending)>;
  explicit Watch(Look look);
  ~Watch();

  void look() const { look_(ending_); }

 private:
  Look look_;
  std::atomic<bool> ending_ = false;
};

// No fork() happens while this is held. It is for a few instructions, which do not come back here.
std::unique_lock<std::mutex> hold_off_forks();

}  // namespace bitsieve
