/* Stands in for <immintrin.h>, so that the intrinsics form of every x86 target runs on a CPU
 * that has only AVX2. What SIMDe 0.7.4 lacks is written here, as Intel's guide defines it. */
#ifndef FWGEN_TESTS_SIMDE_SHIM_H
#define FWGEN_TESTS_SIMDE_SHIM_H

#include <stdint.h>
#include <string.h>
#include <wmmintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/clmul.h>
#include <simde/x86/gfni.h>

typedef union {
    __m512i whole;
    uint64_t words[8];
    uint32_t halves[16];
    int32_t signed_halves[16];
    uint16_t quarters[32];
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

static inline __m512i shim_shrdv_epi32(__m512i low, __m512i high, __m512i counts) {
    shim_vector result = {low};
    const shim_vector above = {high};
    const shim_vector by = {counts};
    for (int i = 0; i < 16; ++i) {
        const uint64_t joined = ((uint64_t)above.halves[i] << 32) | result.halves[i];
        result.halves[i] = (uint32_t)(joined >> (by.halves[i] & 31));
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

static inline __m512i shim_srai_epi32(__m512i a, int count) {
    shim_vector result = {a};
    for (int i = 0; i < 16; ++i) {
        result.signed_halves[i] >>= count < 32 ? count : 31;
    }
    return result.whole;
}

static inline __m512i shim_mulhi_epu16(__m512i a, __m512i b) {
    shim_vector result = {a};
    const shim_vector by = {b};
    for (int i = 0; i < 32; ++i) {
        result.quarters[i] = (uint16_t)((uint32_t)result.quarters[i] * by.quarters[i] >> 16);
    }
    return result.whole;
}

static inline uint32_t shim_cmpeq_epi16_mask(__m512i a, __m512i b) {
    const shim_vector sides[2] = {{a}, {b}};
    uint32_t mask = 0;
    for (int i = 0; i < 32; ++i) {
        mask |= (uint32_t)(sides[0].quarters[i] == sides[1].quarters[i]) << i;
    }
    return mask;
}

static inline __m512i shim_maskz_compress_epi16(uint32_t mask, __m512i a) {
    const shim_vector source = {a};
    shim_vector result = {.words = {0}};
    int kept = 0;
    for (int i = 0; i < 32; ++i) {
        if (mask >> i & 1) {
            result.quarters[kept++] = source.quarters[i];
        }
    }
    return result.whole;
}

/* VAES is AES-NI in each lane of 128 bits. */
#define SHIM_AES(round, bits)                                                             \
    static inline __m##bits##i shim_##round##_##bits(__m##bits##i a, __m##bits##i keys) { \
        __m128i blocks[2][(bits) / 128];                                                  \
        memcpy(blocks[0], &a, sizeof a);                                                  \
        memcpy(blocks[1], &keys, sizeof keys);                                            \
        for (int lane = 0; lane < (bits) / 128; ++lane) {                                 \
            blocks[0][lane] = _mm_##round##_si128(blocks[0][lane], blocks[1][lane]);      \
        }                                                                                 \
        memcpy(&a, blocks[0], sizeof a);                                                  \
        return a;                                                                         \
    }
SHIM_AES(aesenc, 256)
SHIM_AES(aesenc, 512)
SHIM_AES(aesenclast, 256)
SHIM_AES(aesenclast, 512)

/* NOLINTBEGIN(bugprone-reserved-identifier): these are the names that the kernels call. */
#undef _mm512_shrdv_epi32
#undef _mm512_shrdv_epi64
#undef _mm512_shrdi_epi64
#undef _mm512_alignr_epi8
#undef _mm512_alignr_epi64
#undef _mm512_shuffle_i64x2
#undef _mm512_srai_epi32
#undef _mm512_mulhi_epu16
#undef _mm512_cmpeq_epi16_mask
#undef _mm512_maskz_compress_epi16
#undef _mm256_aesenc_epi128
#undef _mm256_aesenclast_epi128
#undef _mm512_aesenc_epi128
#undef _mm512_aesenclast_epi128
#define _mm512_shrdv_epi32 shim_shrdv_epi32
#define _mm512_shrdv_epi64 shim_shrdv_epi64
#define _mm512_shrdi_epi64(low, high, count) shim_shrdv_epi64(low, high, _mm512_set1_epi64(count))
#define _mm512_alignr_epi8 shim_alignr_epi8
#define _mm512_alignr_epi64 shim_alignr_epi64
#define _mm512_shuffle_i64x2 shim_shuffle_i64x2
#define _mm512_srai_epi32 shim_srai_epi32
#define _mm512_mulhi_epu16 shim_mulhi_epu16
#define _mm512_cmpeq_epi16_mask shim_cmpeq_epi16_mask
#define _mm512_maskz_compress_epi16 shim_maskz_compress_epi16
#define _mm256_aesenc_epi128 shim_aesenc_256
#define _mm256_aesenclast_epi128 shim_aesenclast_256
#define _mm512_aesenc_epi128 shim_aesenc_512
#define _mm512_aesenclast_epi128 shim_aesenclast_512
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
