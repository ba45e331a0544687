/* The portable kernels' vectors of 128 bits, and the operations that see no lanes in them.
 *
 * A vector is in one of the processor's own registers where GCC or Clang is sure to keep it there
 * and to use no branch on it. Anywhere else it is two words, and gets the guards of arithmetic.h.
 */
#ifndef FWRT_VECTOR_H
#define FWRT_VECTOR_H

#include <stdint.h>

#include "arithmetic.h"
#include "product.h"
#include "word.h"

#if (defined(__GNUC__) || defined(__clang__)) && FWRT_LITTLE_ENDIAN && FWRT_MULTIPLIER && \
    ((defined(__x86_64__) && defined(__SSE2__)) || (defined(__aarch64__) && defined(__ARM_NEON)))
#define FWRT_VECTOR_UNIT 1

typedef uint64_t fwrt_vec __attribute__((vector_size(16)));

FWRT_INLINE uint64_t fwrt_vlow(fwrt_vec a) {
    return a[0];
}

FWRT_INLINE uint64_t fwrt_vhigh(fwrt_vec a) {
    return a[1];
}

FWRT_INLINE fwrt_vec fwrt_vload(const uint8_t *bytes) {
    fwrt_vec a;
    __builtin_memcpy(&a, bytes, sizeof a);
    return a;
}

FWRT_INLINE void fwrt_vstore(uint8_t *bytes, fwrt_vec a) {
    __builtin_memcpy(bytes, &a, sizeof a);
}

FWRT_INLINE fwrt_vec fwrt_vxor(fwrt_vec a, fwrt_vec b) {
    return a ^ b;
}

FWRT_INLINE fwrt_vec fwrt_vand(fwrt_vec a, fwrt_vec b) {
    return a & b;
}

FWRT_INLINE fwrt_vec fwrt_vor(fwrt_vec a, fwrt_vec b) {
    return a | b;
}

FWRT_INLINE fwrt_vec fwrt_vand_not(fwrt_vec inverted, fwrt_vec b) {
    return ~inverted & b;
}

#else
#define FWRT_VECTOR_UNIT 0

typedef struct {
    uint64_t low, high;
} fwrt_vec;

FWRT_INLINE uint64_t fwrt_vlow(fwrt_vec a) {
    return a.low;
}

FWRT_INLINE uint64_t fwrt_vhigh(fwrt_vec a) {
    return a.high;
}

FWRT_INLINE fwrt_vec fwrt_vload(const uint8_t *bytes) {
    const fwrt_vec a = {fwrt_load64(bytes), fwrt_load64(bytes + 8)};
    return a;
}

FWRT_INLINE void fwrt_vstore(uint8_t *bytes, fwrt_vec a) {
    fwrt_store64(bytes, a.low);
    fwrt_store64(bytes + 8, a.high);
}

FWRT_INLINE fwrt_vec fwrt_vxor(fwrt_vec a, fwrt_vec b) {
    const fwrt_vec sum = {a.low ^ b.low, a.high ^ b.high};
    return sum;
}

FWRT_INLINE fwrt_vec fwrt_vand(fwrt_vec a, fwrt_vec b) {
    const fwrt_vec both = {a.low & b.low, a.high & b.high};
    return both;
}

FWRT_INLINE fwrt_vec fwrt_vor(fwrt_vec a, fwrt_vec b) {
    const fwrt_vec either = {a.low | b.low, a.high | b.high};
    return either;
}

FWRT_INLINE fwrt_vec fwrt_vand_not(fwrt_vec inverted, fwrt_vec b) {
    const fwrt_vec kept = {~inverted.low & b.low, ~inverted.high & b.high};
    return kept;
}

#endif

FWRT_INLINE fwrt_vec fwrt_vwords(uint64_t low, uint64_t high) {
    const fwrt_vec a = {low, high};
    return a;
}

FWRT_INLINE fwrt_vec fwrt_vtwice(uint64_t word) {
    return fwrt_vwords(word, word);
}

/* The carry-less product of two words, by Karatsuba on their halves. */
static FWRT_NOINLINE fwrt_vec fwrt_carryless(uint64_t a, uint64_t b) {
    const uint64_t low = fwrt_carryless_halves(a, b);
    const uint64_t high = fwrt_carryless_halves(a >> 32, b >> 32);
    const uint64_t middle = fwrt_carryless_halves(a ^ a >> 32, b ^ b >> 32) ^ low ^ high;
    return fwrt_vwords(low ^ fwrt_shift_left(middle, 32), high ^ middle >> 32);
}

/* That of a vector's own two words. */
FWRT_INLINE fwrt_vec fwrt_vclmul(fwrt_vec pair) {
    return fwrt_carryless(fwrt_vlow(pair), fwrt_vhigh(pair));
}

#endif
