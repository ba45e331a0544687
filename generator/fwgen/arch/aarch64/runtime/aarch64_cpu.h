/* Asks the operating system which AArch64 features it allows. Only the dispatcher includes this. */
#ifndef FWRT_AARCH64_CPU_H
#define FWRT_AARCH64_CPU_H

#include <stddef.h>
#include <stdint.h>

#include "aarch64_dit.h"
#include "atomic.h"

/* A probe given by FW_CPU_PROBE answers in these bits, so they never change. None is x86's. */
enum {
    FWRT_CPU_ARM_AES = 1 << 24, /* with PMULL */
    FWRT_CPU_ARM_SHA3 = 1 << 25,
    FWRT_CPU_ARM_DIT = 1 << 26
};

static inline uint32_t fwrt_arm_features(int aes, int sha3, int dit) {
    return (aes ? FWRT_CPU_ARM_AES : 0U) | (sha3 ? FWRT_CPU_ARM_SHA3 : 0U) |
           (dit ? FWRT_CPU_ARM_DIT : 0U);
}

/* Linux and FreeBSD number AT_HWCAP alike: AES is bit 3, PMULL 4, SHA3 17 and DIT 24. */
static inline uint32_t fwrt_features_in_hwcap(unsigned long hwcap) {
    return fwrt_arm_features((hwcap >> 3 & 3) == 3, (hwcap >> 17 & 1) == 1, (hwcap >> 24 & 1) == 1);
}

/* From ID_AA64ISAR0_EL1 and ID_AA64PFR0_EL1. An AES field of 2 includes PMULL. */
static inline uint32_t fwrt_features_in_registers(uint64_t isar0, uint64_t pfr0) {
    return fwrt_arm_features((isar0 >> 4 & 15) >= 2, (isar0 >> 32 & 15) >= 1,
                             (pfr0 >> 48 & 15) >= 1);
}

#if defined(FW_CPU_PROBE)

uint32_t FW_CPU_PROBE(void);

static inline uint32_t fwrt_probe_cpu(void) {
    return FW_CPU_PROBE();
}

#elif defined(__APPLE__)

/* <sys/sysctl.h> does not compile under _POSIX_C_SOURCE. */
int sysctlbyname(const char *, void *, size_t *, void *, size_t);

static inline int fwrt_system_has(const char *name) {
    int answer = 0;
    size_t size = sizeof answer;
    return sysctlbyname(name, &answer, &size, NULL, 0) == 0 && answer != 0;
}

/* All of Apple's 64-bit processors have AES and PMULL. macOS 11 has only the older name. */
static inline uint32_t fwrt_probe_cpu(void) {
    const int sha3 =
        fwrt_system_has("hw.optional.arm.FEAT_SHA3") || fwrt_system_has("hw.optional.armv8_2_sha3");
    return fwrt_arm_features(1, sha3, fwrt_system_has("hw.optional.arm.FEAT_DIT"));
}

#elif defined(_WIN32)

__declspec(dllimport) int __stdcall IsProcessorFeaturePresent(unsigned long);

/* PF_ARM_V8_CRYPTO_INSTRUCTIONS_AVAILABLE and PF_ARM_SHA3_INSTRUCTIONS_AVAILABLE. There is no such
 * question for DIT. */
static inline uint32_t fwrt_probe_cpu(void) {
    return fwrt_arm_features(IsProcessorFeaturePresent(30), IsProcessorFeaturePresent(64), 0);
}

#elif defined(__linux__) && __STDC_HOSTED__ /* Android too */
#include <sys/auxv.h>

static inline uint32_t fwrt_probe_cpu(void) {
    return fwrt_features_in_hwcap(getauxval(AT_HWCAP));
}

#elif defined(__FreeBSD__) && __STDC_HOSTED__
#include <sys/auxv.h>

static inline uint32_t fwrt_probe_cpu(void) {
    unsigned long hwcap = 0;
    return elf_aux_info(AT_HWCAP, &hwcap, sizeof hwcap) == 0 ? fwrt_features_in_hwcap(hwcap) : 0;
}

#elif defined(__OpenBSD__) && __STDC_HOSTED__
/* clang-format off */
#include <sys/types.h>
#include <sys/sysctl.h>
/* clang-format on */

static inline uint64_t fwrt_id_register(int number) {
    const int name[] = {CTL_MACHDEP, number};
    uint64_t value = 0;
    size_t size = sizeof value;
    return sysctl(name, 2, &value, &size, NULL, 0) == 0 ? value : 0;
}

/* CPU_ID_AA64ISAR0 and CPU_ID_AA64PFR0, which older headers lack. */
static inline uint32_t fwrt_probe_cpu(void) {
    return fwrt_features_in_registers(fwrt_id_register(2), fwrt_id_register(8));
}

#elif defined(__NetBSD__) && __STDC_HOSTED__
#include <machine/armreg.h>
#include <stdio.h>
#include <sys/sysctl.h>

/* Each core answers for itself, and a thread may move to any. */
static inline uint32_t fwrt_probe_cpu(void) {
    uint32_t common = UINT32_MAX;
    for (int core = 0;; core++) {
        struct aarch64_sysctl_cpu_id id = {0};
        size_t size = sizeof id;
        char name[32];
        snprintf(name, sizeof name, "machdep.cpu%d.cpu_id", core);
        if (sysctlbyname(name, &id, &size, NULL, 0) != 0) {
            return core == 0 ? 0 : common;
        }
        common &= fwrt_features_in_registers(id.ac_aa64isar0, id.ac_aa64pfr0);
    }
}

#else

/* With no system to ask, only the compiler's flags can tell. */
static inline uint32_t fwrt_probe_cpu(void) {
    uint32_t features = 0;
#if defined(__ARM_FEATURE_AES) || defined(__ARM_FEATURE_CRYPTO)
    features |= FWRT_CPU_ARM_AES;
#endif
#if defined(__ARM_FEATURE_SHA3)
    features |= FWRT_CPU_ARM_SHA3;
#endif
    return features;
}

#endif

/* Too old a GNU assembler skips the kernels that have the SHA-3 instructions. It tells here. */
static inline int fwrt_assembled_sha3(void) {
    int assembled = 1;
#if defined(FWRT_GNU_AS_FOR_SHA3)
    __asm__(".ifdef .gasversion.\n.if .gasversion. < %c1\nmov %w0, wzr\n.endif\n.endif"
            : "+r"(assembled)
            : "n"(FWRT_GNU_AS_FOR_SHA3));
#endif
    return assembled;
}

/* Every call needs this, and to ask may take a system call. */
int fwrt_has_dit(void) {
    enum { UNASKED, ABSENT, PRESENT };
    static fwrt_atomic answer;
    if (fwrt_atomic_get(&answer) == UNASKED) {
        fwrt_atomic_set(&answer, fwrt_probe_cpu() & FWRT_CPU_ARM_DIT ? PRESENT : ABSENT);
    }
    return fwrt_atomic_get(&answer) == PRESENT;
}

#endif
