/* A host's own idea of the processor. This one allows the avx2 target, and nothing wider. */
#include <stdint.h>

/* The bits of src/fw_bike_l1_cpu.h, which never change. */
enum {
    AVX2 = 1 << 0,
    BMI2 = 1 << 1,
    POPCNT = 1 << 2,
    PCLMUL = 1 << 3,
    AES = 1 << 4,
    BMI = 1 << 15
};

uint32_t probe_cpu(void) {
    uint32_t features = 0;
#if defined(__x86_64__)
    features |= __builtin_cpu_supports("avx2") ? AVX2 : 0;
    features |= __builtin_cpu_supports("bmi") ? BMI : 0;
    features |= __builtin_cpu_supports("bmi2") ? BMI2 : 0;
    features |= __builtin_cpu_supports("popcnt") ? POPCNT : 0;
    features |= __builtin_cpu_supports("pclmul") ? PCLMUL : 0;
    features |= __builtin_cpu_supports("aes") ? AES : 0;
#endif
    return features;
}
