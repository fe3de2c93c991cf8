// The part of a lookup that is compiled into its caller. It is no part of the interface.
#pragma once

#include <bitsieve/detail/probe.h>
#include <bitsieve/error.h>

#include <atomic>

#ifdef __AVX2__
#include <immintrin.h>
#endif

// What depends on the caller's instruction set is always inlined, so that no linker can give one
// caller another's copy.
#define BITSIEVE_INLINE [[gnu::always_inline]] inline

namespace bitsieve::detail {

using TestOne = bool (*)(const std::uint8_t* pages, Geometry geometry, std::uint64_t hash);

#ifdef __AVX2__
// NOLINTBEGIN(portability-simd-intrinsics): the header depends on no library.
template <unsigned kLines>
BITSIEVE_INLINE bool bloom_has(const std::uint8_t* pages, const Geometry& geometry,
                               std::uint64_t hash) {
  BloomProbe probe(hash, geometry);
#ifdef __AVX512F__
  const __m512i one = _mm512_set1_epi64(1);
  __m512i all = one;
  for (unsigned i = 0; i < kLines; ++i, probe.next()) {
    const __m512i picks = _mm512_maskz_cvtepu8_epi64(
        0xff, _mm_cvtsi64_si128(static_cast<std::int64_t>(probe.picks())));
    const __m512i words =
        _mm512_maskz_rorv_epi64(0xff, _mm512_load_si512(pages + 64 * probe.line()), picks);
    all = i == 0 ? words : all & words;
  }
  return _mm512_testn_epi64_mask(all, one) == 0;
#else
  __m256i all = _mm256_set1_epi64x(-1);
  for (unsigned i = 0; i < kLines; ++i, probe.next()) {
    const auto* const line = reinterpret_cast<const __m256i*>(pages + 64 * probe.line());
    const __m128i picks =
        _mm_cvtsi64_si128(static_cast<std::int64_t>(probe.picks() & 0x3f3f3f3f3f3f3f3f));
    all &= _mm256_srlv_epi64(line[0], _mm256_cvtepu8_epi64(picks)) &
           _mm256_srlv_epi64(line[1], _mm256_cvtepu8_epi64(_mm_srli_epi64(picks, 32)));
  }
  return _mm256_testc_si256(all, _mm256_set1_epi64x(1)) != 0;
#endif
}
// NOLINTEND(portability-simd-intrinsics)
#endif

// Takes an integer straight to a file's only segment, once all its pages have been checked. The
// library fills it in, and answers whatever this does not.
struct Shortcut {
  enum class Path : std::uint8_t { none, one_line, two_lines, kernel, bits };

  // Offsets in the file's header, in words.
  static constexpr unsigned kChecksumAt = 15;
  static constexpr unsigned kSegmentsAt = 17;
  static constexpr unsigned kRowEndAt = 133;

  std::uint64_t word(unsigned at) const { return __atomic_load_n(header + at, __ATOMIC_RELAXED); }

  // The file has neither grown nor been overwritten, and the library has nothing to do first.
  bool is_same_file() const {
    return word(kChecksumAt) == checksum.load(std::memory_order_relaxed) &&
           word(kSegmentsAt) == one_segment && word(kRowEndAt) == row_end;
  }

  // False if it cannot.
  BITSIEVE_INLINE bool answer(std::uint64_t value, bool& hit) const {
    const Path now = path.load(std::memory_order_acquire);
    if (!is_same_file()) [[unlikely]]
      return false;
#ifdef __AVX2__
    if (now == Path::two_lines) return hit = bloom_has<2>(pages, geometry, mix(value ^ seed)), true;
    if (now == Path::one_line) return hit = bloom_has<1>(pages, geometry, mix(value ^ seed)), true;
#endif
    if (now == Path::none) [[unlikely]]
      return false;
    if (now != Path::bits) return hit = test(pages, geometry, mix(value ^ seed)), true;
    const std::uint64_t bit = value - first_value;
    hit = bit < values && (__atomic_load_n(pages + bit / 8, __ATOMIC_RELAXED) >> bit % 8 & 1) != 0;
    return true;
  }

  std::atomic<Path> path = Path::none;
  const std::uint64_t* header = nullptr;
  std::atomic<std::uint64_t> checksum = 0;
  std::uint64_t one_segment = 0;
  std::uint64_t row_end = 0;
  std::uint64_t seed = 0;
  const std::uint8_t* pages = nullptr;
  Geometry geometry;
  TestOne test = nullptr;
  std::uint64_t first_value = 0;
  std::uint64_t values = 0;
};

// Where this thread says which object it is using, if a plain store is enough for that. Else null.
extern BITSIEVE_API constinit thread_local std::atomic<const void*>* quick_hazard;

// As Shortcut::answer(), for one that another thread may replace.
BITSIEVE_INLINE bool answer_from(const std::atomic<const Shortcut*>& current, std::uint64_t value,
                                 bool& hit) {
  std::atomic<const void*>* const hazard = quick_hazard;
  if (hazard == nullptr) [[unlikely]]
    return false;
  const Shortcut* const shortcut = current.load(std::memory_order_relaxed);
  hazard->store(shortcut, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const bool answered =
      current.load(std::memory_order_acquire) == shortcut && shortcut->answer(value, hit);
  hazard->store(nullptr, std::memory_order_release);
  return answered;
}

}  // namespace bitsieve::detail
