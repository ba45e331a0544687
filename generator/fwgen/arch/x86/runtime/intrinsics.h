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
#endif
