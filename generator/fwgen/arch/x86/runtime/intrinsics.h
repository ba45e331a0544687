/* Declares the intrinsics of every x86 target, whatever the flags of the file that uses them. */
#ifndef FWRT_INTRINSICS_H
#define FWRT_INTRINSICS_H

#include "platform.h"

#if defined(FW_INTRINSICS_HEADER)
#include FW_INTRINSICS_HEADER
#else
#include <immintrin.h>

/* For Microsoft's ABI, Clang before 19 leaves out those that the flags do not enable. */
#if defined(__clang__) && defined(_MSC_VER) && __clang_major__ < 19
/* clang-format off */
#include <smmintrin.h>
#include <wmmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <bmiintrin.h>
#include <bmi2intrin.h>
#if FWRT_COMPILES_ICE_LAKE
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
#include <avx512vbmiintrin.h>
#include <avx512vbmivlintrin.h>
#include <avx512vbmi2intrin.h>
#include <avx512vlvbmi2intrin.h>
#include <avx512vpopcntdqintrin.h>
#include <avx512vpopcntdqvlintrin.h>
#include <gfniintrin.h>
#include <vaesintrin.h>
#include <vpclmulqdqintrin.h>
#endif
/* clang-format on */
#endif

#endif

/* The bytes of b where the mask's are negative, and else those of a. GCC 12 reads its intrinsic's
 * mask as plain char, and so under -funsigned-char always gives a. */
#if defined(__CHAR_UNSIGNED__) && defined(__GNUC__) && !defined(__clang__) && \
    !defined(FW_INTRINSICS_HEADER)

#define FWRT_DEFINE_BLEND(name, type)                                                       \
    __attribute__((always_inline, target("avx2"))) static inline type name(type a, type b,  \
                                                                           type mask) {     \
        __asm__("vpblendvb {%2, %1, %0, %0|%0, %0, %1, %2}" : "+x"(a) : "x"(b), "x"(mask)); \
        return a;                                                                           \
    }
FWRT_DEFINE_BLEND(fwrt_blend128, __m128i)
FWRT_DEFINE_BLEND(fwrt_blend256, __m256i)
#define FWRT_BLEND128 fwrt_blend128
#define FWRT_BLEND256 fwrt_blend256

#else
#define FWRT_BLEND128 _mm_blendv_epi8
#define FWRT_BLEND256 _mm256_blendv_epi8
#endif

#endif
