/* Finds the x86 features that both the processor and the operating system allow. */
#ifndef FWRT_CPU_H
#define FWRT_CPU_H

#include <stdint.h>

#include "platform.h"

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

/* A probe given by FW_CPU_PROBE answers in these bits, so they never change. */
enum {
    FWRT_CPU_AVX2 = 1 << 0,
    FWRT_CPU_BMI2 = 1 << 1,
    FWRT_CPU_POPCNT = 1 << 2,
    FWRT_CPU_PCLMUL = 1 << 3,
    FWRT_CPU_AES = 1 << 4,
    FWRT_CPU_VPCLMULQDQ = 1 << 5,
    FWRT_CPU_VAES = 1 << 6,
    FWRT_CPU_AVX512F = 1 << 7,
    FWRT_CPU_AVX512BW = 1 << 8,
    FWRT_CPU_AVX512DQ = 1 << 9,
    FWRT_CPU_AVX512VL = 1 << 10,
    FWRT_CPU_AVX512VBMI = 1 << 11,
    FWRT_CPU_AVX512VBMI2 = 1 << 12,
    FWRT_CPU_AVX512VPOPCNTDQ = 1 << 13,
    FWRT_CPU_GFNI = 1 << 14,
    FWRT_CPU_BMI = 1 << 15
};

enum { FWRT_OSXSAVE_BIT = 27, FWRT_AVX_BIT = 28, FWRT_YMM_STATE = 0x06, FWRT_ZMM_STATE = 0xE6 };

typedef struct {
    uint32_t leaf1_ecx;
    uint32_t leaf7_ebx; /* zero, as is the next, where CPUID has no leaf 7 */
    uint32_t leaf7_ecx;
    uint32_t xcr0; /* the register state that the operating system saves */
} fwrt_cpu_report;

static inline uint32_t fwrt_feature_if(uint32_t word, int bit, uint32_t feature) {
    return (word >> bit & 1) * feature;
}

static inline uint32_t fwrt_cpu_features(fwrt_cpu_report cpu) {
    const uint32_t saved = fwrt_feature_if(cpu.leaf1_ecx, FWRT_OSXSAVE_BIT, cpu.xcr0);
    uint32_t features = fwrt_feature_if(cpu.leaf1_ecx, 1, FWRT_CPU_PCLMUL) |
                        fwrt_feature_if(cpu.leaf1_ecx, 23, FWRT_CPU_POPCNT) |
                        fwrt_feature_if(cpu.leaf1_ecx, 25, FWRT_CPU_AES) |
                        fwrt_feature_if(cpu.leaf7_ebx, 3, FWRT_CPU_BMI) |
                        fwrt_feature_if(cpu.leaf7_ebx, 8, FWRT_CPU_BMI2) |
                        fwrt_feature_if(cpu.leaf7_ecx, 8, FWRT_CPU_GFNI);
    if (!(cpu.leaf1_ecx >> FWRT_AVX_BIT & 1) || (saved & FWRT_YMM_STATE) != FWRT_YMM_STATE) {
        return features;
    }
    features |= fwrt_feature_if(cpu.leaf7_ebx, 5, FWRT_CPU_AVX2) |
                fwrt_feature_if(cpu.leaf7_ecx, 9, FWRT_CPU_VAES) |
                fwrt_feature_if(cpu.leaf7_ecx, 10, FWRT_CPU_VPCLMULQDQ);
    if ((saved & FWRT_ZMM_STATE) != FWRT_ZMM_STATE) {
        return features;
    }
    return features | fwrt_feature_if(cpu.leaf7_ebx, 16, FWRT_CPU_AVX512F) |
           fwrt_feature_if(cpu.leaf7_ebx, 17, FWRT_CPU_AVX512DQ) |
           fwrt_feature_if(cpu.leaf7_ebx, 30, FWRT_CPU_AVX512BW) |
           fwrt_feature_if(cpu.leaf7_ebx, 31, FWRT_CPU_AVX512VL) |
           fwrt_feature_if(cpu.leaf7_ecx, 1, FWRT_CPU_AVX512VBMI) |
           fwrt_feature_if(cpu.leaf7_ecx, 6, FWRT_CPU_AVX512VBMI2) |
           fwrt_feature_if(cpu.leaf7_ecx, 14, FWRT_CPU_AVX512VPOPCNTDQ);
}

typedef struct {
    uint32_t eax, ebx, ecx, edx;
} fwrt_cpuid_leaf;

static inline fwrt_cpuid_leaf fwrt_cpuid(int number) {
    fwrt_cpuid_leaf leaf = {0, 0, 0, 0};
#if defined(_MSC_VER) && !defined(__clang__)
    int words[4];
    __cpuidex(words, number, 0);
    leaf.eax = (uint32_t)words[0];
    leaf.ebx = (uint32_t)words[1];
    leaf.ecx = (uint32_t)words[2];
#else
    __asm__ volatile("cpuid"
                     : "=a"(leaf.eax), "=b"(leaf.ebx), "=c"(leaf.ecx), "=d"(leaf.edx)
                     : "a"(number), "c"(0));
#endif
    return leaf;
}

/* Faults unless CPUID reports OSXSAVE. */
static inline uint32_t fwrt_xcr0(void) {
#if defined(_MSC_VER) && !defined(__clang__)
    return (uint32_t)_xgetbv(0);
#else
    uint32_t low = 0;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
#endif
}

/* Too old a GNU assembler skips the kernels that have Ice Lake's instructions. It tells here. */
static inline int fwrt_assembled_ice_lake(void) {
    int assembled = 1;
#if FWRT_ASKS_ASSEMBLER
    __asm__(".ifdef .gasversion.\n.if .gasversion. < %c1\nxor %0, %0\n.endif\n.endif"
            : "+r"(assembled)
            : "n"(FWRT_GNU_AS_FOR_ICE_LAKE)
            : "cc");
#endif
    return assembled;
}

#if defined(FW_CPU_PROBE)

uint32_t FW_CPU_PROBE(void);

static inline uint32_t fwrt_probe_cpu(void) {
    return FW_CPU_PROBE();
}

#else

static inline uint32_t fwrt_probe_cpu(void) {
    fwrt_cpu_report cpu = {fwrt_cpuid(1).ecx, 0, 0, 0};
    if (fwrt_cpuid(0).eax >= 7) {
        const fwrt_cpuid_leaf leaf7 = fwrt_cpuid(7);
        cpu.leaf7_ebx = leaf7.ebx;
        cpu.leaf7_ecx = leaf7.ecx;
    }
    if (cpu.leaf1_ecx >> FWRT_OSXSAVE_BIT & 1) {
        cpu.xcr0 = fwrt_xcr0();
    }
    return fwrt_cpu_features(cpu);
}

#endif
#endif
