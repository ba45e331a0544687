/* SHA-256 of a text, after FIPS 180-4. */
#ifndef CHECK_SHA256_H_INCLUDED
#define CHECK_SHA256_H_INCLUDED

#include <stdint.h>

typedef struct {
    uint32_t state[8], block[16];
    uint64_t size;
} sha256;

sha256 sha256_start(void);
void sha256_add(sha256 *s, const char *text);
void sha256_finish(sha256 *s, char hex[65]);

#endif
