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
typedef uint32_t fwrt_lanes32 __attribute__((vector_size(16)));

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#if defined(__clang__)
#define FWRT_PICK(type, a, b, ...) (fwrt_vec)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define FWRT_PICK(type, a, b, ...) (fwrt_vec)__builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* FWRT_FACTORS puts two 32-bit lanes where the multiplier reads them, and fwrt_vproducts gives a
 * word for each. A plain product of vectors would be one of whole words, which neither unit has.
 */
#if defined(__x86_64__)
#define FWRT_FACTORS(a, first, second) FWRT_PICK(fwrt_lanes32, a, a, first, 0, second, 0)

FWRT_INLINE fwrt_vec fwrt_vproducts(fwrt_vec a, fwrt_vec b) {
    typedef int factors __attribute__((vector_size(16)));
    return (fwrt_vec)__builtin_ia32_pmuludq128((factors)a, (factors)b);
}
#else
#define FWRT_FACTORS(a, first, second) FWRT_PICK(fwrt_lanes32, a, a, first, second, 2, 3)

FWRT_INLINE fwrt_vec fwrt_vproducts(fwrt_vec a, fwrt_vec b) {
    __asm__("umull %0.2d, %1.2s, %2.2s" : "=w"(a) : "w"(a), "w"(b));
    return a;
}
#endif

FWRT_INLINE fwrt_vec fwrt_vwords(uint64_t low, uint64_t high) {
    const fwrt_vec a = {low, high};
    return a;
}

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

/* With -Og, GCC gives every structure a stack slot of its own, and the frames would outgrow what is
 * wiped. It keeps the parts of a complex number in registers.
 */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__EDG__)
__extension__ typedef _Complex unsigned long long fwrt_vec;
#define FWRT_LOW_WORD(a) __real__(a)
#define FWRT_HIGH_WORD(a) __imag__(a)
#else
typedef struct {
    uint64_t low, high;
} fwrt_vec;
#define FWRT_LOW_WORD(a) (a).low
#define FWRT_HIGH_WORD(a) (a).high
#endif

FWRT_INLINE fwrt_vec fwrt_vwords(uint64_t low, uint64_t high) {
    fwrt_vec a = {0};
    FWRT_LOW_WORD(a) = low;
    FWRT_HIGH_WORD(a) = high;
    return a;
}

FWRT_INLINE uint64_t fwrt_vlow(fwrt_vec a) {
    return FWRT_LOW_WORD(a);
}

FWRT_INLINE uint64_t fwrt_vhigh(fwrt_vec a) {
    return FWRT_HIGH_WORD(a);
}

FWRT_INLINE fwrt_vec fwrt_vload(const uint8_t *bytes) {
    return fwrt_vwords(fwrt_load64(bytes), fwrt_load64(bytes + 8));
}

FWRT_INLINE void fwrt_vstore(uint8_t *bytes, fwrt_vec a) {
    fwrt_store64(bytes, FWRT_LOW_WORD(a));
    fwrt_store64(bytes + 8, FWRT_HIGH_WORD(a));
}

FWRT_INLINE fwrt_vec fwrt_vxor(fwrt_vec a, fwrt_vec b) {
    return fwrt_vwords(FWRT_LOW_WORD(a) ^ FWRT_LOW_WORD(b), FWRT_HIGH_WORD(a) ^ FWRT_HIGH_WORD(b));
}

FWRT_INLINE fwrt_vec fwrt_vand(fwrt_vec a, fwrt_vec b) {
    return fwrt_vwords(FWRT_LOW_WORD(a) & FWRT_LOW_WORD(b), FWRT_HIGH_WORD(a) & FWRT_HIGH_WORD(b));
}

FWRT_INLINE fwrt_vec fwrt_vor(fwrt_vec a, fwrt_vec b) {
    return fwrt_vwords(FWRT_LOW_WORD(a) | FWRT_LOW_WORD(b), FWRT_HIGH_WORD(a) | FWRT_HIGH_WORD(b));
}

FWRT_INLINE fwrt_vec fwrt_vand_not(fwrt_vec inverted, fwrt_vec b) {
    return fwrt_vwords(~FWRT_LOW_WORD(inverted) & FWRT_LOW_WORD(b),
                       ~FWRT_HIGH_WORD(inverted) & FWRT_HIGH_WORD(b));
}

#endif

FWRT_INLINE fwrt_vec fwrt_vtwice(uint64_t word) {
    return fwrt_vwords(word, word);
}

/* fwrt_carryless is the carry-less product of two words, by Karatsuba on their halves, and
 * fwrt_vclmul that of a vector's own two words.
 */
#if FWRT_VECTOR_UNIT

/* Every fourth bit of two factors: from bit i of the first, and from bit i + skew of the second. */
FWRT_INLINE fwrt_vec fwrt_vcomb(fwrt_vec a, unsigned i, unsigned skew) {
    const fwrt_lanes32 teeth = {0x11111111U << (i & 3), 0x11111111U << ((i + skew) & 3), 0, 0};
    return a & FWRT_FACTORS(teeth, 0, 1);
}

/* As fwrt_columns, twice. The second product's columns start at first + skew. */
FWRT_INLINE fwrt_vec fwrt_vcolumns(fwrt_vec a, fwrt_vec b, unsigned first, unsigned skew) {
    const uint64_t teeth = UINT64_C(0x1111111111111111) << first;
    const fwrt_vec sums = fwrt_vproducts(fwrt_vcomb(a, 0, 0), fwrt_vcomb(b, first, skew)) ^
                          fwrt_vproducts(fwrt_vcomb(a, 1, 0), fwrt_vcomb(b, first + 3, skew)) ^
                          fwrt_vproducts(fwrt_vcomb(a, 2, 0), fwrt_vcomb(b, first + 2, skew)) ^
                          fwrt_vproducts(fwrt_vcomb(a, 3, 0), fwrt_vcomb(b, first + 1, skew));
    return sums & fwrt_vwords(teeth, teeth << skew);
}

/* The outer products have a word each. The middle one has half its columns in each word. */
static FWRT_NOINLINE fwrt_vec fwrt_vclmul(fwrt_vec pair) {
    const fwrt_vec a = FWRT_FACTORS(pair, 0, 1);
    const fwrt_vec b = FWRT_FACTORS(pair, 2, 3);
    const fwrt_vec outer = fwrt_vcolumns(a, b, 0, 0) ^ fwrt_vcolumns(a, b, 1, 0) ^
                           fwrt_vcolumns(a, b, 2, 0) ^ fwrt_vcolumns(a, b, 3, 0);
    const fwrt_vec sums = pair ^ pair >> 32;
    const fwrt_vec a_sum = FWRT_FACTORS(sums, 0, 0);
    const fwrt_vec b_sum = FWRT_FACTORS(sums, 2, 2);
    const fwrt_vec parts =
        outer ^ fwrt_vcolumns(a_sum, b_sum, 0, 2) ^ fwrt_vcolumns(a_sum, b_sum, 1, 2);
    const fwrt_vec middle = FWRT_PICK(fwrt_lanes32, parts, parts, 1, 0, 3, 2) ^
                            FWRT_PICK(fwrt_lanes32, parts, parts, 3, 2, 1, 0);
    return outer ^ (middle & fwrt_vwords(0xffffffff00000000U, 0xffffffffU));
}

FWRT_INLINE fwrt_vec fwrt_carryless(uint64_t a, uint64_t b) {
    return fwrt_vclmul(fwrt_vwords(a, b));
}

#else

static FWRT_NOINLINE fwrt_vec fwrt_carryless(uint64_t a, uint64_t b) {
    const uint64_t low = fwrt_carryless_halves(a, b);
    const uint64_t high = fwrt_carryless_halves(a >> 32, b >> 32);
    const uint64_t middle = fwrt_carryless_halves(a ^ a >> 32, b ^ b >> 32) ^ low ^ high;
    return fwrt_vwords(low ^ fwrt_shift_left(middle, 32), high ^ middle >> 32);
}

FWRT_INLINE fwrt_vec fwrt_vclmul(fwrt_vec pair) {
    return fwrt_carryless(fwrt_vlow(pair), fwrt_vhigh(pair));
}

#endif

#endif
