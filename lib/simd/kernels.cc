#include "simd/kernels.h"

#include <cstdlib>
#include <utility>
#include <vector>

#include "base/message.h"
#include "simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernels.cc"
#include <hwy/foreach_target.h>

#include "simd/bits-inl.h"
#include "simd/bloom-inl.h"
#include "simd/text-inl.h"

namespace bitsieve::HWY_NAMESPACE {

constexpr Kernels kKernels = {
    .index = BITSIEVE_TARGET_INDEX,
    .name = std::array{"avx512", "avx2", "sse4", "baseline"}[BITSIEVE_TARGET_INDEX],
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
    .spell_naturals = spell_naturals,
    .lower_ascii = lower_ascii,
    .are_bare_names = are_bare_names,
    .find_dots = find_dots,
    .match_bytes = match_bytes,
};

}  // namespace bitsieve::HWY_NAMESPACE

#if HWY_ONCE
namespace bitsieve {
namespace {

std::vector<const Kernels*> detect() {
  std::array<bool, kTargets> runs = {false, false, false, true};
#if defined(__x86_64__)
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") &&
                    __builtin_cpu_supports("aes");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
  runs = {avx512, avx2, sse4, true};
#endif
  std::vector<const Kernels*> found;
  for (const Kernels* target : std::array<const Kernels*, kTargets> BITSIEVE_TARGETS(kKernels)) {
    if (target != nullptr && runs.at(target->index)) found.push_back(target);
  }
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
  // Never destroyed, since a thread may outlive main().
  static const auto* const kSupported = new std::vector(detect());
  return *kSupported;
}

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace bitsieve
#endif
