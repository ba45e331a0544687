/* SHA-3 and SHAKE256, after FIPS 202. Absorb any number of times, and then squeeze. */
#ifndef REFERENCE_SHA3_H_INCLUDED
#define REFERENCE_SHA3_H_INCLUDED

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t lanes[5][5]; /* by y, and then by x */
    size_t rate, used;    /* in bytes */
    uint8_t suffix;       /* the domain's bits and the padding's first; 0 once it is squeezing */
} sponge;

sponge start_sha3(size_t bits);
sponge start_shake(void);
void absorb(sponge *s, const uint8_t *in, size_t size);
void squeeze(sponge *s, uint8_t *out, size_t size);

#endif
