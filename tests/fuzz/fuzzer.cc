// libFuzzer's entry. The environment variable FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const kTarget = ::secure_getenv("FUZZ_TARGET");
  bitsieve::fuzz(kTarget != nullptr ? kTarget : "file",
                 {reinterpret_cast<const char*>(data), size});
  return 0;
}
