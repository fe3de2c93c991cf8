// The instruction sets that kernels are compiled for. It comes before any header of Highway's.
//
// Highway is used as headers alone. Its shared library, which would choose the target, spends
// milliseconds on a timer at every start, more than the rest of a one-key query.
#pragma once

#if defined(__x86_64__)
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_SCALAR | HWY_EMU128))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif

// The fastest first; null for one that is not compiled.
#define BITSIEVE_TARGETS(name)                                           \
  {                                                                      \
    HWY_CHOOSE_AVX3(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_SSE4(name), \
        &HWY_STATIC_DISPATCH(name)                                       \
  }
// The place in that list of the one that is being compiled.
#define BITSIEVE_TARGET_INDEX \
  (HWY_TARGET == HWY_AVX3 ? 0 : HWY_TARGET == HWY_AVX2 ? 1 : HWY_TARGET == HWY_SSE4 ? 2 : 3)
