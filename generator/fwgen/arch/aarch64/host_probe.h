#if defined(__aarch64__) && defined(__AARCH64EL__) && defined(__linux__)
#include <sys/auxv.h>

static inline enum host_fit arm_fit(unsigned long wanted) {
    return (getauxval(AT_HWCAP) & wanted) == wanted ? HOST_RUNS : HOST_LACKS;
}

static inline enum host_fit host_fit_neon(void) {
    return arm_fit(HWCAP_AES | HWCAP_PMULL);
}

static inline enum host_fit host_fit_neon_sha3(void) {
    return arm_fit(HWCAP_AES | HWCAP_PMULL | HWCAP_SHA3);
}

#else

/* Every Mac with Apple's own processor has both. */
static inline enum host_fit host_fit_neon(void) {
#if defined(__aarch64__) && defined(__APPLE__)
    return HOST_RUNS;
#else
    return HOST_IS_FOREIGN;
#endif
}
#define host_fit_neon_sha3 host_fit_neon

#endif
