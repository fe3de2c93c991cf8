#pragma once

#include <mutex>
#include <shared_mutex>

#include "convert.h"

namespace bitsieve::python {

// Closing waits for the calls that other threads have under way.
class SharedWriter {
 public:
  explicit SharedWriter(Writer writer) : writer_(std::move(writer)) {}

  // Without the GIL.
  template <class Use>
  auto use(Use call) {
    const std::shared_lock lock(mutex_);
    return call(writer_);
  }
  // For a call that keeps the GIL, and so needs no lock. Null once it is closed, and in a child of
  // fork().
  Writer* usable() { return forks_ == forks() ? &writer_ : nullptr; }

  void close() {
    forks_ = -1;
    const nb::gil_scoped_release release;
    const std::lock_guard lock(mutex_);
    writer_.close();
  }

 private:
  static int forks() {
    static int count = ::pthread_atfork(nullptr, nullptr, [] { ++count; });
    return count;
  }

  Writer writer_;
  std::shared_mutex mutex_;
  int forks_ = forks();
};

}  // namespace bitsieve::python
