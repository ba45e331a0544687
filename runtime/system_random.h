/* Random bytes from the operating system. */
#ifndef FWRT_SYSTEM_RANDOM_H
#define FWRT_SYSTEM_RANDOM_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32)

/* RtlGenRandom, from advapi32, which every toolchain links unasked. */
unsigned char __stdcall SystemFunction036(void *out, unsigned long size);

static inline int fwrt_system_random_piece(uint8_t *out, size_t size) {
    return !SystemFunction036(out, (unsigned long)size);
}

#else

/* Declared here because strict C11 hides it, and each system has it in another header. */
int getentropy(void *out, size_t size);

static inline int fwrt_system_random_piece(uint8_t *out, size_t size) {
    return getentropy(out, size);
}

#endif

/* Returns 0 when out is filled. */
static inline int fwrt_system_random(uint8_t *out, size_t size) {
    const size_t most = 256; /* getentropy's limit */
    for (size_t done = 0; done < size; done += most) {
        if (fwrt_system_random_piece(out + done, size - done < most ? size - done : most) != 0) {
            return -1;
        }
    }
    return 0;
}

#endif
