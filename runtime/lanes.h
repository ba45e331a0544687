/* Operations on the lanes of a vector. `bits`, the width of a lane, and every count are public.
 *
 * fwrt_vadd, fwrt_vsub (a, b, bits)    modulo 2^bits
 * fwrt_vshl, fwrt_vshr (a, count, bits)   by at least 1, in lanes of 16 bits or more
 * fwrt_vshl_by, fwrt_vshr_by (a, counts)  each word by its own count
 * fwrt_vsign (a, bits)                 all ones in each lane whose top bit is set
 * fwrt_vequal, fwrt_vbelow (a, b, bits)   all ones where that holds, in lanes of up to 32 bits
 * fwrt_vmin, fwrt_vmax (a, b, bits)    unsigned, in lanes of up to 32 bits
 * fwrt_vbroadcast (word, bits)         a number below 2^bits, in every lane
 * fwrt_vzip_low, fwrt_vzip_high (a, b, bits)   a0 b0 a1 b1 ..., from that half of each
 * fwrt_vreverse (a, bits)              the bytes of each lane backwards, in lanes of 32 to 128 bits
 * fwrt_valign (high, low, count)       the 16 bytes from byte `count` of low, going on into high
 *
 * fwrt_vshift_wide (a, power, digits, half) shifts by a secret count. It gives the two 32-bit lanes
 * of that half of a, in 64 bits each, times 2^count or zero. That factor is in each lane of power.
 * Bytes 0 to 4 of digits are masks for the count's bits, and byte 5 is all ones unless it is zero.
 */
#ifndef FWRT_LANES_H
#define FWRT_LANES_H

#include <stdint.h>

#include "vector.h"

/* A word with this number in every lane. */
FWRT_INLINE uint64_t fwrt_each(uint64_t number, unsigned bits) {
    number |= bits <= 8 ? fwrt_shift_left(number, 8) : 0;
    number |= bits <= 16 ? fwrt_shift_left(number, 16) : 0;
    return number | (bits <= 32 ? fwrt_shift_left(number, 32) : 0);
}

#if FWRT_VECTOR_UNIT

typedef uint8_t fwrt_lanes8 __attribute__((vector_size(16)));
typedef uint16_t fwrt_lanes16 __attribute__((vector_size(16)));

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FWRT_IN_LANES(bits, a, operator, b)                                  \
    ((bits) == 8    ? (fwrt_vec)((fwrt_lanes8)(a) operator (fwrt_lanes8)(b))   \
     : (bits) == 16 ? (fwrt_vec)((fwrt_lanes16)(a) operator (fwrt_lanes16)(b)) \
                    : (fwrt_vec)((fwrt_lanes32)(a) operator (fwrt_lanes32)(b)))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* A compiler that knew all lanes to be equal, or a vector to be a mask, could select by a branch.
 */
FWRT_INLINE fwrt_vec fwrt_vopaque(fwrt_vec a) {
#if defined(__x86_64__)
    __asm__("" : "+x"(a));
#else
    __asm__("" : "+w"(a));
#endif
    return a;
}

FWRT_INLINE fwrt_vec fwrt_vadd(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return bits == 64 ? a + b : FWRT_IN_LANES(bits, a, +, b);
}

FWRT_INLINE fwrt_vec fwrt_vsub(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return bits == 64 ? a - b : FWRT_IN_LANES(bits, a, -, b);
}

FWRT_INLINE fwrt_vec fwrt_vshl(fwrt_vec a, unsigned count, unsigned bits) {
    return bits == 16   ? (fwrt_vec)((fwrt_lanes16)a << count)
           : bits == 32 ? (fwrt_vec)((fwrt_lanes32)a << count)
                        : a << count;
}

FWRT_INLINE fwrt_vec fwrt_vshr(fwrt_vec a, unsigned count, unsigned bits) {
    return bits == 16   ? (fwrt_vec)((fwrt_lanes16)a >> count)
           : bits == 32 ? (fwrt_vec)((fwrt_lanes32)a >> count)
                        : a >> count;
}

FWRT_INLINE fwrt_vec fwrt_vsign(fwrt_vec a, unsigned bits) {
    return fwrt_vopaque(fwrt_vsub(fwrt_vtwice(0), fwrt_vshr(a, bits - 1, bits), bits));
}

FWRT_INLINE fwrt_vec fwrt_vequal(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vopaque(FWRT_IN_LANES(bits, a, ==, b));
}

FWRT_INLINE fwrt_vec fwrt_vbelow(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vopaque(FWRT_IN_LANES(bits, a, <, b));
}

FWRT_INLINE fwrt_vec fwrt_vzip_low(fwrt_vec a, fwrt_vec b, unsigned bits) {
    if (bits == 8) {
        return FWRT_PICK(fwrt_lanes8, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    }
    return bits == 16   ? FWRT_PICK(fwrt_lanes16, a, b, 0, 8, 1, 9, 2, 10, 3, 11)
           : bits == 32 ? FWRT_PICK(fwrt_lanes32, a, b, 0, 4, 1, 5)
                        : FWRT_PICK(fwrt_vec, a, b, 0, 2);
}

FWRT_INLINE fwrt_vec fwrt_vzip_high(fwrt_vec a, fwrt_vec b, unsigned bits) {
    if (bits == 8) {
        return FWRT_PICK(fwrt_lanes8, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30,
                         15, 31);
    }
    return bits == 16   ? FWRT_PICK(fwrt_lanes16, a, b, 4, 12, 5, 13, 6, 14, 7, 15)
           : bits == 32 ? FWRT_PICK(fwrt_lanes32, a, b, 2, 6, 3, 7)
                        : FWRT_PICK(fwrt_vec, a, b, 1, 3);
}

/* The high word of low, and then the low word of high. */
FWRT_INLINE fwrt_vec fwrt_vmiddle(fwrt_vec high, fwrt_vec low) {
    return FWRT_PICK(fwrt_vec, low, high, 1, 2);
}

FWRT_INLINE fwrt_vec fwrt_vreverse(fwrt_vec a, unsigned bits) {
    a = fwrt_vshl(a, 8, 16) | fwrt_vshr(a, 8, 16);
    a = fwrt_vshl(a, 16, 32) | fwrt_vshr(a, 16, 32);
    return bits == 32   ? a
           : bits == 64 ? FWRT_PICK(fwrt_lanes32, a, a, 1, 0, 3, 2)
                        : FWRT_PICK(fwrt_lanes32, a, a, 3, 2, 1, 0);
}

FWRT_INLINE fwrt_vec fwrt_vbroadcast(uint64_t word, unsigned bits) {
    const uint32_t half = (uint32_t)fwrt_each(word, bits);
    return fwrt_vopaque(bits == 64 ? fwrt_vtwice(word)
                                   : (fwrt_vec)(fwrt_lanes32){half, half, half, half});
}

FWRT_INLINE fwrt_vec fwrt_vshift_wide(fwrt_vec a, fwrt_vec power, fwrt_vec digits, unsigned half) {
    (void)digits;
#if defined(__aarch64__)
    if (half) {
        __asm__("umull2 %0.2d, %1.4s, %2.4s" : "=w"(a) : "w"(a), "w"(power));
        return a;
    }
#endif
    return fwrt_vproducts(half ? FWRT_FACTORS(a, 2, 3) : FWRT_FACTORS(a, 0, 1), power);
}

#else

/* First on the lanes of one word. No carry crosses a lane's top bit. */
FWRT_INLINE uint64_t fwrt_tops(unsigned bits) {
    return bits == 8 ? 0x8080808080808080U : bits == 16 ? 0x8000800080008000U : 0x8000000080000000U;
}

/* The low `count` bits of each lane. */
FWRT_INLINE uint64_t fwrt_lows(unsigned count, unsigned bits) {
    const uint32_t lane = ((uint32_t)1 << count) - 1;
    const uint32_t half = bits == 16 ? lane | lane << 16 : lane;
    return fwrt_join(half, half);
}

/* Copies each lane's top bit to all its bits. */
FWRT_INLINE uint64_t fwrt_signs(uint64_t a, unsigned bits) {
    const uint64_t tops = a & fwrt_tops(bits);
    return fwrt_subtract(tops, fwrt_shift_right(tops, bits - 1)) | tops;
}

/* a - b below the top bits, each of which stays set unless its lane borrows. */
FWRT_INLINE uint64_t fwrt_borrowed(uint64_t a, uint64_t b, unsigned bits) {
    return fwrt_subtract(a | fwrt_tops(bits), b & ~fwrt_tops(bits));
}

FWRT_INLINE uint64_t fwrt_sums(uint64_t a, uint64_t b, unsigned bits) {
    const uint64_t tops = fwrt_tops(bits);
    return bits == 64 ? fwrt_opaque(fwrt_add(a, b))
                      : fwrt_add(a & ~tops, b & ~tops) ^ ((a ^ b) & tops);
}

FWRT_INLINE uint64_t fwrt_differences(uint64_t a, uint64_t b, unsigned bits) {
    return bits == 64 ? fwrt_opaque(fwrt_subtract(a, b))
                      : fwrt_borrowed(a, b, bits) ^ (~(a ^ b) & fwrt_tops(bits));
}

FWRT_INLINE uint64_t fwrt_zeros(uint64_t a, unsigned bits) {
    const uint64_t rest = ~fwrt_tops(bits);
    return fwrt_signs(~(fwrt_opaque(fwrt_add(a & rest, rest)) | a), bits);
}

FWRT_INLINE uint64_t fwrt_belows(uint64_t a, uint64_t b, unsigned bits) {
    return fwrt_signs((~a & b) | ~((a ^ b) | fwrt_borrowed(a, b, bits)), bits);
}

/* Puts an empty lane above each lane of the low half. */
FWRT_INLINE uint64_t fwrt_spread(uint64_t a, unsigned bits) {
    a = fwrt_low(a);
    a = bits <= 16 ? (a | fwrt_shift_left(a, 16)) & 0x0000ffff0000ffffU : a;
    return bits == 8 ? (a | fwrt_shift_left(a, 8)) & 0x00ff00ff00ff00ffU : a;
}

FWRT_INLINE fwrt_vec fwrt_zip(uint64_t a, uint64_t b, unsigned bits) {
    if (bits == 64) {
        return fwrt_vwords(a, b);
    }
    return fwrt_vwords(
        fwrt_spread(a, bits) | fwrt_shift_left(fwrt_spread(b, bits), bits),
        fwrt_spread(a >> 32, bits) | fwrt_shift_left(fwrt_spread(b >> 32, bits), bits));
}

FWRT_INLINE fwrt_vec fwrt_vadd(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vwords(fwrt_sums(fwrt_vlow(a), fwrt_vlow(b), bits),
                       fwrt_sums(fwrt_vhigh(a), fwrt_vhigh(b), bits));
}

FWRT_INLINE fwrt_vec fwrt_vsub(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vwords(fwrt_differences(fwrt_vlow(a), fwrt_vlow(b), bits),
                       fwrt_differences(fwrt_vhigh(a), fwrt_vhigh(b), bits));
}

FWRT_INLINE fwrt_vec fwrt_vshl(fwrt_vec a, unsigned count, unsigned bits) {
    a = fwrt_vwords(fwrt_shift_left(fwrt_vlow(a), count), fwrt_shift_left(fwrt_vhigh(a), count));
    return bits == 64 ? a : fwrt_vand_not(fwrt_vtwice(fwrt_lows(count, bits)), a);
}

FWRT_INLINE fwrt_vec fwrt_vshr(fwrt_vec a, unsigned count, unsigned bits) {
    a = fwrt_vwords(fwrt_shift_right(fwrt_vlow(a), count), fwrt_shift_right(fwrt_vhigh(a), count));
    return bits == 64 ? a : fwrt_vand(fwrt_vtwice(fwrt_lows(bits - count, bits)), a);
}

FWRT_INLINE fwrt_vec fwrt_vsign(fwrt_vec a, unsigned bits) {
    return fwrt_vwords(fwrt_signs(fwrt_vlow(a), bits), fwrt_signs(fwrt_vhigh(a), bits));
}

FWRT_INLINE fwrt_vec fwrt_vequal(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vwords(fwrt_zeros(fwrt_vlow(a) ^ fwrt_vlow(b), bits),
                       fwrt_zeros(fwrt_vhigh(a) ^ fwrt_vhigh(b), bits));
}

FWRT_INLINE fwrt_vec fwrt_vbelow(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vwords(fwrt_belows(fwrt_vlow(a), fwrt_vlow(b), bits),
                       fwrt_belows(fwrt_vhigh(a), fwrt_vhigh(b), bits));
}

FWRT_INLINE fwrt_vec fwrt_vzip_low(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_zip(fwrt_vlow(a), fwrt_vlow(b), bits);
}

FWRT_INLINE fwrt_vec fwrt_vzip_high(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_zip(fwrt_vhigh(a), fwrt_vhigh(b), bits);
}

FWRT_INLINE fwrt_vec fwrt_vmiddle(fwrt_vec high, fwrt_vec low) {
    return fwrt_vwords(fwrt_vhigh(low), fwrt_vlow(high));
}

FWRT_INLINE fwrt_vec fwrt_vreverse(fwrt_vec a, unsigned bits) {
    const uint64_t low = fwrt_byte_swap(fwrt_vlow(a));
    const uint64_t high = fwrt_byte_swap(fwrt_vhigh(a));
    return bits == 32   ? fwrt_vwords(fwrt_rotate_right(low, 32), fwrt_rotate_right(high, 32))
           : bits == 64 ? fwrt_vwords(low, high)
                        : fwrt_vwords(high, low);
}

FWRT_INLINE fwrt_vec fwrt_vbroadcast(uint64_t word, unsigned bits) {
    return fwrt_vtwice(fwrt_each(word, bits));
}

#if FWRT_MULTIPLIER

FWRT_INLINE fwrt_vec fwrt_shift_halves(uint64_t word, uint32_t power, uint64_t digits) {
    (void)digits;
    return fwrt_vwords((uint64_t)fwrt_low(word) * power, (uint64_t)fwrt_high(word) * power);
}

#elif FWRT_IN_HALVES

/* A byte's sign, extended. No compiler can tell that the byte is all zeros or all ones. */
FWRT_INLINE uint32_t fwrt_digit_mask(uint64_t digits, unsigned digit) {
    return ((fwrt_low(fwrt_shift_right(digits, 8 * digit)) & 0xff) ^ 0x80) - 0x80;
}

FWRT_INLINE uint32_t fwrt_turn_if(uint32_t a, uint64_t digits, unsigned digit) {
    const unsigned by = 1U << digit;
    return a ^ ((a ^ (a << by | a >> (32 - by))) & fwrt_digit_mask(digits, digit));
}

/* A rotation has all the bits, and the power tells which of them came round. */
FWRT_INLINE uint64_t fwrt_shift_half(uint32_t a, uint32_t power, uint64_t digits) {
    a = fwrt_turn_if(fwrt_turn_if(a, digits, 0), digits, 1);
    a = fwrt_turn_if(fwrt_turn_if(fwrt_turn_if(a, digits, 2), digits, 3), digits, 4);
    return fwrt_join(a & (0 - power), a & ((power - 1) & fwrt_digit_mask(digits, 5)));
}

FWRT_INLINE fwrt_vec fwrt_shift_halves(uint64_t word, uint32_t power, uint64_t digits) {
    return fwrt_vwords(fwrt_shift_half(fwrt_low(word), power, digits),
                       fwrt_shift_half(fwrt_high(word), power, digits));
}

#else

/* The mask is a byte's sign, extended. No compiler can tell that the byte is a mask itself. */
FWRT_INLINE uint64_t fwrt_turn_if(uint64_t a, uint64_t digits, unsigned digit) {
    const uint64_t mask = ((digits >> 8 * digit & 0xff) ^ 0x80) - 0x80;
    return a ^ ((a ^ fwrt_rotate_right(a, 64 - (1U << digit))) & mask);
}

/* One rotation moves both halves, and the power tells where each now lies. */
FWRT_INLINE fwrt_vec fwrt_shift_halves(uint64_t a, uint32_t power, uint64_t digits) {
    const uint64_t kept = fwrt_shift_left(power, 32) - power;
    a = fwrt_turn_if(fwrt_turn_if(a, digits, 0), digits, 1);
    a = fwrt_turn_if(fwrt_turn_if(fwrt_turn_if(a, digits, 2), digits, 3), digits, 4);
    return fwrt_vwords(a & kept, fwrt_rotate_right(a, 32) & kept);
}

#endif

FWRT_INLINE fwrt_vec fwrt_vshift_wide(fwrt_vec a, fwrt_vec power, fwrt_vec digits, unsigned half) {
    return fwrt_shift_halves(half ? fwrt_vhigh(a) : fwrt_vlow(a), fwrt_low(fwrt_vlow(power)),
                             fwrt_vlow(digits));
}

#endif

FWRT_INLINE fwrt_vec fwrt_vmin(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vxor(b, fwrt_vand(fwrt_vxor(a, b), fwrt_vbelow(a, b, bits)));
}

FWRT_INLINE fwrt_vec fwrt_vmax(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vxor(a, fwrt_vand(fwrt_vxor(a, b), fwrt_vbelow(a, b, bits)));
}

FWRT_INLINE fwrt_vec fwrt_vshl_by(fwrt_vec a, fwrt_vec counts) {
    return fwrt_vwords(fwrt_shift_left(fwrt_vlow(a), fwrt_vlow(counts)),
                       fwrt_shift_left(fwrt_vhigh(a), fwrt_vhigh(counts)));
}

FWRT_INLINE fwrt_vec fwrt_vshr_by(fwrt_vec a, fwrt_vec counts) {
    return fwrt_vwords(fwrt_shift_right(fwrt_vlow(a), fwrt_vlow(counts)),
                       fwrt_shift_right(fwrt_vhigh(a), fwrt_vhigh(counts)));
}

/* Each word of low shifted right, with the bits of high coming in. */
FWRT_INLINE fwrt_vec fwrt_vfunnel(fwrt_vec high, fwrt_vec low, unsigned count) {
    return count ? fwrt_vor(fwrt_vshr(low, count, 64), fwrt_vshl(high, 64 - count, 64)) : low;
}

FWRT_INLINE fwrt_vec fwrt_valign(fwrt_vec high, fwrt_vec low, unsigned count) {
    const fwrt_vec middle = fwrt_vmiddle(high, low);
    return count < 8 ? fwrt_vfunnel(middle, low, 8 * count)
                     : fwrt_vfunnel(high, middle, 8 * (count - 8));
}

#endif
