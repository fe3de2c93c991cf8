#include "base/hazard.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace bitsieve {

constinit thread_local std::atomic<const void*>* detail::quick_hazard = nullptr;

namespace {

// Slots are never freed. One whose thread has ended goes to the next thread.
struct alignas(kLineBytes) Slot {
  std::atomic<const void*> object = nullptr;
  std::atomic<bool> taken = true;
  Slot* next = nullptr;
};

std::atomic<Slot*> slots = nullptr;
thread_local Slot* own = nullptr;
std::atomic<bool> quick = false;

bool membarrier(int command) {
  return ::syscall(SYS_membarrier, command, 0, 0) == 0;
}

[[gnu::noinline]] void take_slot() {
  struct Return {
    ~Return() {
      detail::quick_hazard = nullptr;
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
  if (quick) detail::quick_hazard = &own->object;
  return own->object;
}

void Hazard::make_quick() {
  if (membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) quick = true;
}

bool Hazard::is_held(const void* object) {
  if (quick && !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return true;
  const Slot* slot = slots;
  while (slot != nullptr && slot->object != object) slot = slot->next;
  return slot != nullptr;
}

}  // namespace bitsieve
