#include "kinds/ranges/ranges_kernels.h"

#include "simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kinds/ranges/ranges_kernels.cc"
#include <hwy/foreach_target.h>

#include "kinds/ranges/blocks-inl.h"

namespace bitsieve::HWY_NAMESPACE {

constexpr RangesKernels kRangesKernels = {test_pages, decode_values, count_common};

}  // namespace bitsieve::HWY_NAMESPACE

#if HWY_ONCE
namespace bitsieve {

const RangesKernels& ranges_kernels(const Kernels& target) {
  constexpr std::array<const RangesKernels*, kTargets> kAll = BITSIEVE_TARGETS(kRangesKernels);
  return *kAll.at(target.index);
}

}  // namespace bitsieve
#endif
