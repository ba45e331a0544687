/* What this compiler builds of the AArch64 kernels, and how. C and assembly include it. */
#ifndef FWRT_AARCH64_H
#define FWRT_AARCH64_H

#include "platform.h"

/* The kernels need little-endian data, 64-bit pointers, and unaligned access, which firmware may
 * turn off. A host that turns NEON off, as a kernel does, may not save the vector registers. */
#if !defined(__aarch64__) || !defined(__AARCH64EL__) || !defined(__ARM_NEON) || \
    defined(__ILP32__) || defined(__arm64ec__) || defined(__CHERI__)
#define FWRT_AARCH64 0
#elif defined(__ARM_FEATURE_UNALIGNED) || defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#define FWRT_AARCH64 1
#else
#define FWRT_AARCH64 0
#endif

/* Builds in Microsoft's manner leave out the .S files. */
#if defined(FW_NO_ASM) || defined(FWRT_MEMORY_SANITIZER) || defined(_MSC_VER)
#define FWRT_AARCH64_TAKES_ASSEMBLY 0
#else
#define FWRT_AARCH64_TAKES_ASSEMBLY FWRT_AARCH64
#endif

/* Whether the compiler has these instructions and their intrinsics. Apple numbers Clang in its own
 * way. */
#if defined(__apple_build_version__)
#define FWRT_COMPILES_ARM_AES (__clang_major__ >= 12)
#define FWRT_COMPILES_ARM_SHA3 (__clang_major__ >= 14)
#elif defined(__clang__)
#define FWRT_COMPILES_ARM_AES (__clang_major__ >= 9)
#define FWRT_COMPILES_ARM_SHA3 (__clang_major__ >= 13)
#elif defined(__GNUC__)
#define FWRT_COMPILES_ARM_AES (__GNUC__ >= 8)
#define FWRT_COMPILES_ARM_SHA3 (__GNUC__ >= 9)
#else
#define FWRT_COMPILES_ARM_AES 0
#define FWRT_COMPILES_ARM_SHA3 0
#endif

/* Whether to give their assembly to the assembler. Clang's is as old as Clang. GCC's is a program
 * of any age, which the preprocessor cannot see, so it is asked as it runs: see aarch64_cpu.h. */
#if defined(__clang__)
#define FWRT_ASSEMBLES_ARM_AES FWRT_COMPILES_ARM_AES
#define FWRT_ASSEMBLES_ARM_SHA3 FWRT_COMPILES_ARM_SHA3
#else
#define FWRT_ASSEMBLES_ARM_AES 1
#define FWRT_ASSEMBLES_ARM_SHA3 1
#if FWRT_AARCH64_TAKES_ASSEMBLY
#define FWRT_GNU_AS_FOR_SHA3 23000 /* binutils 2.30 */
#endif
#endif

/* GCC's SHA-3 intrinsics need Armv8.2, but it inlines nothing into a function for an older
 * architecture than its flags name. */
#if defined(__clang__)
#define FWRT_USING_ARM_AES __attribute__((target("aes")))
#define FWRT_USING_ARM_SHA3 __attribute__((target("aes,sha3")))
#else
#define FWRT_USING_ARM_AES __attribute__((target("+crypto")))
#if defined(__ARM_FEATURE_JCVT) || defined(__ARM_FEATURE_DOTPROD) || defined(__ARM_FEATURE_SVE) || \
    defined(__ARM_FEATURE_FP16_SCALAR_ARITHMETIC)
#define FWRT_USING_ARM_SHA3 __attribute__((target("+crypto+sha3")))
#else
#define FWRT_USING_ARM_SHA3 __attribute__((target("arch=armv8.2-a+crypto+sha3")))
#endif
#endif

#endif
