/* Which forms of the x86 kernels this compiler builds, and how. C and assembly include it. */
#ifndef FWRT_PLATFORM_H
#define FWRT_PLATFORM_H

/* The x32 ABI has 32-bit pointers, and ARM64EC only pretends. */
#if (defined(__x86_64__) || defined(_M_X64)) && !defined(__ILP32__) && !defined(_M_ARM64EC)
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

/* Marks what the bundle's files share and its users do not see. */
#if defined(__ELF__) || defined(__APPLE__)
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

/* Lets one function use instructions that the rest of the program may not. */
#if (defined(__GNUC__) || defined(__clang__)) && !defined(FW_INTRINSICS_HEADER)
#define FWRT_USING(features) __attribute__((target(features)))
#else
#define FWRT_USING(features)
#endif

#endif
