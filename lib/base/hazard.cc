#include "base/hazard.h"

namespace bitsieve {
namespace {

// Slots are never freed. One whose thread has ended goes to the next thread.
struct alignas(kLineBytes) Slot {
  std::atomic<const void*> object = nullptr;
  std::atomic<bool> taken = true;
  Slot* next = nullptr;
};

std::atomic<Slot*> slots = nullptr;
thread_local Slot* own = nullptr;

[[gnu::noinline]] void take_slot() {
  struct Return {
    ~Return() {
      own->taken = false;
      own = nullptr;
    }
  };
  for (own = slots; own != nullptr && own->taken.exchange(true);) own = own->next;
  if (own == nullptr) {
    own = new Slot{.next = slots};
    while (!slots.compare_exchange_weak(own->next, own)) continue;
  }
  thread_local const Return kAtExit;
}

}  // namespace

std::atomic<const void*>& Hazard::own_slot() {
  if (own == nullptr) [[unlikely]]
    take_slot();
  return own->object;
}

bool Hazard::is_held(const void* object) {
  const Slot* slot = slots;
  while (slot != nullptr && slot->object != object) slot = slot->next;
  return slot != nullptr;
}

}  // namespace bitsieve
