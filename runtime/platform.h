/* What this compiler builds of the x86 kernels, and how. C and assembly include it. */
#ifndef FWRT_PLATFORM_H
#define FWRT_PLATFORM_H

/* The x32 ABI has 32-bit pointers, and Arm64EC only pretends. A host that turns SSE2 off, as a
 * kernel does, may not save the vector registers. Small compilers know no vector instructions. */
#if defined(__ILP32__) || defined(_M_ARM64EC) || defined(__arm64ec__)
#define FWRT_X86_64 0
#elif defined(__GNUC__) || defined(__clang__)
#if defined(__x86_64__) && defined(__SSE2__)
#define FWRT_X86_64 1
#else
#define FWRT_X86_64 0
#endif
#elif defined(_MSC_VER) && defined(_M_X64)
#define FWRT_X86_64 1
#else
#define FWRT_X86_64 0
#endif

/* MemorySanitizer cannot see what assembly writes. */
#if defined(__has_feature)
#if __has_feature(memory_sanitizer)
#define FWRT_MEMORY_SANITIZER
#endif
#endif

/* MSVC cannot assemble the .S files, but links the objects that PeachPy makes. */
#if defined(FW_NO_ASM) || defined(FWRT_MEMORY_SANITIZER) || \
    (defined(_MSC_VER) && !defined(FW_PEACHPY))
#define FWRT_TAKES_ASSEMBLY 0
#else
#define FWRT_TAKES_ASSEMBLY FWRT_X86_64
#endif

/* Whether the compiler has the intrinsics of that processor's instructions. Apple numbers Clang
 * in its own way. */
#if defined(FW_INTRINSICS_HEADER)
#define FWRT_COMPILES_HASWELL 1
#define FWRT_COMPILES_ICE_LAKE 1
#elif defined(__apple_build_version__)
#define FWRT_COMPILES_HASWELL (__clang_major__ >= 9)
#define FWRT_COMPILES_ICE_LAKE (__clang_major__ >= 11)
#elif defined(__clang__)
#define FWRT_COMPILES_HASWELL (__clang_major__ >= 4)
#define FWRT_COMPILES_ICE_LAKE (__clang_major__ >= 7)
#elif defined(__GNUC__)
#define FWRT_COMPILES_HASWELL (__GNUC__ >= 5)
#define FWRT_COMPILES_ICE_LAKE (__GNUC__ >= 8)
#elif defined(_MSC_VER)
#define FWRT_COMPILES_HASWELL 1
#define FWRT_COMPILES_ICE_LAKE (_MSC_VER >= 1920)
#else
#define FWRT_COMPILES_HASWELL 0
#define FWRT_COMPILES_ICE_LAKE 0
#endif

/* Whether to give their assembly to the assembler. Clang's is as old as Clang. GCC's is a program
 * of any age, which the preprocessor cannot see, so it is asked as it runs: see cpu.h. */
#if defined(__clang__) && !defined(FW_PEACHPY)
#define FWRT_ASSEMBLES_HASWELL FWRT_COMPILES_HASWELL
#define FWRT_ASSEMBLES_ICE_LAKE FWRT_COMPILES_ICE_LAKE
#else
#define FWRT_ASSEMBLES_HASWELL 1
#define FWRT_ASSEMBLES_ICE_LAKE 1
#endif
#if FWRT_TAKES_ASSEMBLY && !defined(FW_PEACHPY)
#define FWRT_ASKS_ASSEMBLER 1
#else
#define FWRT_ASKS_ASSEMBLER 0
#endif
#define FWRT_GNU_AS_FOR_ICE_LAKE 23000 /* binutils 2.30 */

/* For a few releases, a host's flags could turn 512-bit vectors off apart from AVX-512. */
#if defined(__clang__)
#if __clang_major__ >= 18 && __clang_major__ <= 21 && !defined(__apple_build_version__)
#define FWRT_AND_512_BITS ",evex512"
#endif
#elif defined(__GNUC__)
#if __GNUC__ == 14
#define FWRT_AND_512_BITS ",evex512"
#endif
#endif
#if !defined(FWRT_AND_512_BITS)
#define FWRT_AND_512_BITS ""
#endif

/* Lets one function use instructions that the rest of the program may not. */
#if (defined(__GNUC__) || defined(__clang__)) && !defined(FW_INTRINSICS_HEADER)
#define FWRT_USING(features) __attribute__((target(features)))
#else
#define FWRT_USING(features)
#endif

/* Marks what the bundle's files share and its users do not see. */
#if defined(__GNUC__) && (defined(__ELF__) || defined(__APPLE__))
#define FWRT_INTERNAL __attribute__((visibility("hidden")))
#else
#define FWRT_INTERNAL
#endif

/* Gives a function a frame of its own, below its caller's. */
#if defined(__GNUC__) || defined(__clang__)
#define FWRT_OWN_FRAME __attribute__((noinline, unused))
#elif defined(_MSC_VER)
#define FWRT_OWN_FRAME __declspec(noinline)
#else
#define FWRT_OWN_FRAME
#endif

#endif
