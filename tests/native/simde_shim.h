/* Stands in for <immintrin.h>, so that the intrinsics form of every x86 target runs on a CPU
 * that has only AVX2. What SIMDe 0.7.4 lacks is written here, as Intel's guide defines it. */
#ifndef FWGEN_TESTS_SIMDE_SHIM_H
#define FWGEN_TESTS_SIMDE_SHIM_H

#include <stdint.h>
#include <string.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/clmul.h>
#include <simde/x86/gfni.h>

typedef union {
    __m512i whole;
    uint64_t words[8];
    uint8_t lanes[4][16];
} shim_vector;

static inline __m512i shim_shrdv_epi64(__m512i low, __m512i high, __m512i counts) {
    shim_vector result = {low};
    const shim_vector above = {high};
    const shim_vector by = {counts};
    for (int i = 0; i < 8; ++i) {
        const unsigned count = by.words[i] & 63;
        result.words[i] = (result.words[i] >> count) | (above.words[i] << 1 << (63 - count));
    }
    return result.whole;
}

static inline __m512i shim_alignr_epi8(__m512i high, __m512i low, unsigned count) {
    shim_vector result = {low};
    const shim_vector above = {high};
    for (int lane = 0; lane < 4; ++lane) {
        uint8_t joined[48] = {0};
        memcpy(joined, result.lanes[lane], 16);
        memcpy(joined + 16, above.lanes[lane], 16);
        memcpy(result.lanes[lane], joined + (count < 32 ? count : 32), 16);
    }
    return result.whole;
}

static inline __m512i shim_alignr_epi64(__m512i high, __m512i low, unsigned count) {
    const __m512i joined[2] = {low, high};
    __m512i result;
    memcpy(&result, (const uint8_t *)joined + sizeof(uint64_t) * (count & 7), sizeof result);
    return result;
}

static inline __m512i shim_shuffle_i64x2(__m512i a, __m512i b, unsigned choices) {
    const shim_vector sources[2] = {{a}, {b}};
    shim_vector result;
    for (int lane = 0; lane < 4; ++lane) {
        memcpy(result.lanes[lane], sources[lane / 2].lanes[(choices >> (2 * lane)) & 3], 16);
    }
    return result.whole;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): these are the names that the kernels call. */
#undef _mm512_shrdv_epi64
#undef _mm512_shrdi_epi64
#undef _mm512_alignr_epi8
#undef _mm512_alignr_epi64
#undef _mm512_shuffle_i64x2
#define _mm512_shrdv_epi64 shim_shrdv_epi64
#define _mm512_shrdi_epi64(low, high, count) shim_shrdv_epi64(low, high, _mm512_set1_epi64(count))
#define _mm512_alignr_epi8 shim_alignr_epi8
#define _mm512_alignr_epi64 shim_alignr_epi64
#define _mm512_shuffle_i64x2 shim_shuffle_i64x2
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
