// Lets threads use an object that another may replace, without a lock or a shared counter.
#pragma once

#include <atomic>

#include "base/numbers.h"

namespace bitsieve {

// While it lasts, is_held() is true of the object that it got. A thread has one at a time.
class Hazard : Pinned {
 public:
  Hazard() : slot_(own_slot()) {}
  ~Hazard() { slot_.store(nullptr, std::memory_order_release); }

  template <class T>
  T& hold(const std::atomic<T*>& source) const {
    for (;;) {
      T* const object = source.load(std::memory_order_relaxed);
      slot_ = object;
      if (source == object) return *object;
    }
  }

  // If false of an object that its source no longer names, no thread can still use it.
  static bool is_held(const void* object);

 private:
  static std::atomic<const void*>& own_slot();

  std::atomic<const void*>& slot_;
};

}  // namespace bitsieve
