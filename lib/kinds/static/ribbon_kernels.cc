#include "kinds/static/ribbon_kernels.h"

#include "simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kinds/static/ribbon_kernels.cc"
#include <hwy/foreach_target.h>

#include "kinds/static/lookup-inl.h"
#include "kinds/static/solve-inl.h"

namespace bitsieve::HWY_NAMESPACE {

constexpr RibbonKernels kRibbonKernels = {ribbon_test, ribbon_test_integers, ribbon_tester,
                                          ribbon_read, ribbon_solve};

}  // namespace bitsieve::HWY_NAMESPACE

#if HWY_ONCE
namespace bitsieve {

const RibbonKernels& ribbon_kernels(const Kernels& target) {
  constexpr std::array<const RibbonKernels*, kTargets> kAll = BITSIEVE_TARGETS(kRibbonKernels);
  return *kAll.at(target.index);
}

}  // namespace bitsieve
#endif
