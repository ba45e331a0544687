/* What the processor does in constant time, as far as the compiler's macros tell. */
#ifndef FWRT_CORE_H
#define FWRT_CORE_H

#include <stdint.h>

#if SIZE_MAX < UINT32_MAX
#error "This code needs a 32- or 64-bit processor."
#endif

/* These compare and select without a branch, and their compilers make vectors of plain sums. */
#if defined(__x86_64__) || defined(_M_X64) || defined(__aarch64__) || defined(_M_ARM64)
#define FWRT_SELECTS 1
#else
#define FWRT_SELECTS 0
#endif

/* Whether a word takes two registers. */
#if FWRT_SELECTS || SIZE_MAX > UINT32_MAX
#define FWRT_IN_HALVES 0
#else
#define FWRT_IN_HALVES 1
#endif

/* Without a carry flag, a compiler finds the carry between halves by comparing. */
#if !FWRT_IN_HALVES || defined(__arm__) || defined(_M_ARM) || defined(__i386__) || defined(_M_IX86)
#define FWRT_CARRIES 1
#else
#define FWRT_CARRIES 0
#endif

/* The widest factors, in bits, whose product takes a fixed time: 64, 32 or 0. Many multipliers end
 * early on small factors, as do the Cortex-M3's, and the Cortex-A53's on 64 bits. So a processor
 * that is not listed gets none, unless FW_MULTIPLIER says otherwise.
 */
#if defined(FW_MULTIPLIER)
#define FWRT_MULTIPLIER FW_MULTIPLIER
#elif defined(_M_ARM64EC) || defined(__arm64ec__)
#define FWRT_MULTIPLIER 32
#elif defined(__x86_64__) || defined(_M_X64) || defined(__s390x__) || \
    (defined(__powerpc64__) && defined(_ARCH_PWR8))
#define FWRT_MULTIPLIER 64
#elif FWRT_SELECTS || defined(__i386__) || defined(_M_IX86)
#define FWRT_MULTIPLIER 32
#elif defined(__ARM_FEATURE_DSP) && __ARM_ARCH >= 6 && (defined(__thumb2__) || !defined(__thumb__))
#define FWRT_MULTIPLIER 32
#elif defined(__riscv_zkt) && (defined(__riscv_mul) || defined(__riscv_zmmul))
#define FWRT_MULTIPLIER __riscv_xlen
#else
#define FWRT_MULTIPLIER 0
#endif

#if FWRT_MULTIPLIER != 0 && FWRT_MULTIPLIER != 32 && FWRT_MULTIPLIER != 64
#error "Define FW_MULTIPLIER as 0, 32 or 64: the widest factors that multiply in constant time."
#endif

#endif
