#include "hash/checksum.h"

#ifdef BITSIEVE_XXH_DISPATCH
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

namespace bitsieve {

u64 checksum(const void* data, size_t size) {
  // The dispatcher chooses on its first long input, without a lock.
  static const u64 kChosen = [] {
    static const u8 kZeros[kPageBytes] = {};
    return XXH3_64bits(kZeros, sizeof kZeros);
  }();
  static_cast<void>(kChosen);
  return XXH3_64bits(data, size);
}

}  // namespace bitsieve
