// Highway is used as headers alone. Its shared library, which would choose the target, spends
// milliseconds on a timer at every start, more than the rest of a one-key query.
#include "simd/kernels.h"

#include <cstdlib>
#include <utility>
#include <vector>

#include "base/message.h"

#if defined(__x86_64__)
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_SCALAR | HWY_EMU128))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernels.cc"
#include <hwy/foreach_target.h>

#include "simd/bits-inl.h"
#include "simd/bloom-inl.h"
#include "simd/text-inl.h"

namespace bitsieve::HWY_NAMESPACE {

constexpr Kernels kKernels = {
    .name = HWY_TARGET == HWY_AVX3   ? "avx512"
            : HWY_TARGET == HWY_AVX2 ? "avx2"
            : HWY_TARGET == HWY_SSE4 ? "sse4"
                                     : "baseline",
    .bloom_test = bloom_test,
    .bloom_test_integers = bloom_test_integers,
    .bloom_tester = bloom_tester,
    .bloom_add = bloom_add,
    .mix_integers = mix_integers,
    .count_bits = count_bits,
    .count_common_bits = count_common_bits,
    .combine_bits = combine_bits,
    .find_bits = find_bits,
    .find_lines = find_lines,
    .lower_ascii = lower_ascii,
    .match_bytes = match_bytes,
};

}  // namespace bitsieve::HWY_NAMESPACE

#if HWY_ONCE
namespace bitsieve {
namespace {

std::vector<const Kernels*> detect() {
  std::vector<const Kernels*> found;
#if defined(__x86_64__)
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") &&
                    __builtin_cpu_supports("aes");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
  const auto offer = [&](bool supported, const Kernels* target) {
    if (supported && target != nullptr) found.push_back(target);
  };
  offer(avx512, HWY_CHOOSE_AVX3(kKernels));
  offer(avx2, HWY_CHOOSE_AVX2(kKernels));
  offer(sse4, HWY_CHOOSE_SSE4(kKernels));
#endif
  found.push_back(&HWY_STATIC_DISPATCH(kKernels));
  return found;
}

const Kernels& choose() {
  const char* wanted = ::secure_getenv("BITSIEVE_SIMD");
  std::string names;
  for (const Kernels* target : supported_kernels()) {
    if (wanted == nullptr || std::string_view(wanted) == target->name) return *target;
    names += phrase(" {}", target->name);
  }
  fail(ErrorCode::invalid_argument, "BITSIEVE_SIMD is {}, but this processor runs:{}",
       quote(wanted), names);
}

}  // namespace

std::span<const Kernels* const> supported_kernels() {
  static const std::vector<const Kernels*> kSupported = detect();
  return kSupported;
}

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace bitsieve
#endif
