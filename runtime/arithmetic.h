/* Arithmetic on secret words. Plain operators would let a compiler bring in a branch or a library
 * routine, wherever the processor lacks an instruction. Counts of shifts are public, but in the
 * two functions that say otherwise.
 */
#ifndef FWRT_ARITHMETIC_H
#define FWRT_ARITHMETIC_H

#include <stdint.h>

#include "core.h"

/* A small function whose constant arguments decide what it does. */
#if (defined(__GNUC__) || defined(__clang__)) && defined(__OPTIMIZE__)
#define FWRT_INLINE static inline __attribute__((always_inline))
#else
#define FWRT_INLINE static inline
#endif

FWRT_INLINE uint32_t fwrt_low(uint64_t word) {
    return (uint32_t)word;
}

FWRT_INLINE uint32_t fwrt_high(uint64_t word) {
    return (uint32_t)(word >> 32);
}

FWRT_INLINE uint64_t fwrt_join(uint32_t low, uint32_t high) {
    return (uint64_t)high << 32 | low;
}

/* The same number, of which the compiler then knows nothing. */
FWRT_INLINE uint32_t fwrt_opaque_half(uint32_t half) {
#if defined(__GNUC__) || defined(__clang__)
    __asm__("" : "+r"(half));
    return half;
#else
    volatile uint32_t hidden = half;
    return hidden;
#endif
}

/* The barriers differ in text, or equal halves would be merged, and joined by a product. */
FWRT_INLINE uint64_t fwrt_opaque_join(uint32_t low, uint32_t high) {
#if defined(__GNUC__) || defined(__clang__)
    __asm__(" " : "+r"(high));
#else
    high = fwrt_opaque_half(high);
#endif
    return fwrt_join(fwrt_opaque_half(low), high);
}

FWRT_INLINE uint64_t fwrt_opaque(uint64_t word) {
#if FWRT_IN_HALVES
    return fwrt_opaque_join(fwrt_low(word), fwrt_high(word));
#elif defined(__GNUC__) || defined(__clang__)
    __asm__("" : "+r"(word));
    return word;
#else
    volatile uint64_t hidden = word;
    return hidden;
#endif
}

/* All ones for 1 and zero for 0. A compiler that knew this could select with a branch. */
FWRT_INLINE uint64_t fwrt_mask_of(uint64_t bit) {
#if FWRT_IN_HALVES
    const uint32_t mask = 0 - fwrt_opaque_half(fwrt_low(bit));
    return fwrt_opaque_join(mask, mask);
#else
    return 0 - fwrt_opaque(bit);
#endif
}

/* Kernels compare, and make masks, by adding and subtracting. A compiler that sees neither where
 * the terms come from nor where the result goes cannot tell.
 */
FWRT_INLINE uint64_t fwrt_add(uint64_t a, uint64_t b) {
#if FWRT_SELECTS
    return a + b;
#elif FWRT_CARRIES
    return fwrt_opaque(fwrt_opaque(a) + fwrt_opaque(b));
#else
    const uint32_t x = fwrt_opaque_half(fwrt_low(a));
    const uint32_t y = fwrt_opaque_half(fwrt_low(b));
    const uint32_t low = fwrt_opaque_half(x + y);
    const uint32_t carry = fwrt_opaque_half((x ^ ((x ^ y) & (low ^ ~x))) >> 31);
    return fwrt_opaque_join(low, fwrt_high(a) + fwrt_high(b) + carry);
#endif
}

FWRT_INLINE uint64_t fwrt_subtract(uint64_t a, uint64_t b) {
#if FWRT_SELECTS
    return a - b;
#elif FWRT_CARRIES
    return fwrt_opaque(fwrt_opaque(a) - fwrt_opaque(b));
#else
    const uint32_t x = fwrt_opaque_half(fwrt_low(a));
    const uint32_t y = fwrt_opaque_half(fwrt_low(b));
    const uint32_t low = fwrt_opaque_half(x - y);
    const uint32_t borrow = fwrt_opaque_half((low ^ ((low ^ y) & (x ^ y))) >> 31);
    return fwrt_opaque_join(low, fwrt_opaque_half(fwrt_high(a) - borrow) - fwrt_high(b));
#endif
}

/* A compiler that saw shifted copies of a number joined could make a product of them. */
FWRT_INLINE uint64_t fwrt_shift_left(uint64_t word, uint64_t count) {
#if FWRT_IN_HALVES
    const uint32_t low = fwrt_low(word);
    const uint32_t by = fwrt_low(count) & 31;
    word = count & 32 ? fwrt_join(0, low << by)
                      : fwrt_join(low << by, fwrt_high(word) << by | low >> 1 >> (31 - by));
#else
    word <<= count;
#endif
    return FWRT_MULTIPLIER ? word : fwrt_opaque(word);
}

FWRT_INLINE uint64_t fwrt_shift_right(uint64_t word, uint64_t count) {
#if FWRT_IN_HALVES
    const uint32_t high = fwrt_high(word);
    const uint32_t by = fwrt_low(count) & 31;
    return count & 32 ? fwrt_join(high >> by, 0)
                      : fwrt_join(fwrt_low(word) >> by | high << 1 << (31 - by), high >> by);
#else
    return word >> count;
#endif
}

/* Shifts by 2^digit if that bit of count is set. */
FWRT_INLINE uint64_t fwrt_shift_step(uint64_t word, uint64_t count, unsigned digit, int left) {
    const uint32_t by = (uint32_t)1 << digit;
    const uint64_t moved = left ? fwrt_shift_left(word, by) : fwrt_shift_right(word, by);
    return word ^ ((word ^ moved) & fwrt_mask_of(fwrt_low(count) >> digit & 1));
}

FWRT_INLINE uint64_t fwrt_shift_steps(uint64_t word, uint64_t count, int left) {
    word = fwrt_shift_step(fwrt_shift_step(word, count, 0, left), count, 1, left);
    word = fwrt_shift_step(fwrt_shift_step(word, count, 2, left), count, 3, left);
    return fwrt_shift_step(fwrt_shift_step(word, count, 4, left), count, 5, left);
}

/* By a secret count below 64. */
FWRT_INLINE uint64_t fwrt_shl_by_secret(uint64_t word, uint64_t count) {
    return fwrt_shift_steps(word, count, 1);
}

FWRT_INLINE uint64_t fwrt_shr_by_secret(uint64_t word, uint64_t count) {
    return fwrt_shift_steps(word, count, 0);
}

FWRT_INLINE uint64_t fwrt_rotate_right(uint64_t word, unsigned count) {
#if FWRT_IN_HALVES
    const uint32_t low = count & 32 ? fwrt_high(word) : fwrt_low(word);
    const uint32_t high = count & 32 ? fwrt_low(word) : fwrt_high(word);
    const uint32_t by = count & 31;
    return fwrt_join(low >> by | high << 1 << (31 - by), high >> by | low << 1 << (31 - by));
#else
    return word >> count | word << (-count & 63);
#endif
}

#endif
