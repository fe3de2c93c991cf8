// Lets threads use an object that another may replace, without a lock or a shared counter.
#pragma once

#include <bitsieve/detail/shortcut.h>

#include "base/numbers.h"

namespace bitsieve {

// While it lasts, is_held() is true of the object that it got. A thread has one at a time.
class Hazard : Pinned {
 public:
  Hazard()
      : is_quick_(detail::quick_hazard != nullptr),
        slot_(is_quick_ ? *detail::quick_hazard : own_slot()) {}
  ~Hazard() { slot_.store(nullptr, std::memory_order_release); }

  template <class T>
  T& hold(const std::atomic<T*>& source) const {
    for (;;) {
      T* const object = source.load(std::memory_order_relaxed);
      is_quick_ ? slot_.store(object, std::memory_order_relaxed) : slot_.store(object);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      if (source == object) return *object;
    }
  }

  // From now on readers need no fence, if the kernel can run one in all threads for is_held(). It
  // may take some milliseconds.
  static void make_quick();
  // If false of an object that its source no longer names, no thread can still use it.
  static bool is_held(const void* object);

 private:
  static std::atomic<const void*>& own_slot();

  bool is_quick_;
  std::atomic<const void*>& slot_;
};

}  // namespace bitsieve
