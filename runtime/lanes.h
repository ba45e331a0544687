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
typedef uint32_t fwrt_lanes32 __attribute__((vector_size(16)));

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FWRT_IN_LANES(bits, a, operator, b)                                  \
    ((bits) == 8    ? (fwrt_vec)((fwrt_lanes8)(a) operator (fwrt_lanes8)(b))   \
     : (bits) == 16 ? (fwrt_vec)((fwrt_lanes16)(a) operator (fwrt_lanes16)(b)) \
                    : (fwrt_vec)((fwrt_lanes32)(a) operator (fwrt_lanes32)(b)))

#if defined(__clang__)
#define FWRT_PICK(type, a, b, ...) (fwrt_vec)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#else
#define FWRT_PICK(type, a, b, ...) (fwrt_vec)__builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* A compiler that knew all lanes to be equal, or a vector to be a mask, could select by a branch. */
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
    return fwrt_vwords(fwrt_sums(a.low, b.low, bits), fwrt_sums(a.high, b.high, bits));
}

FWRT_INLINE fwrt_vec fwrt_vsub(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vwords(fwrt_differences(a.low, b.low, bits),
                       fwrt_differences(a.high, b.high, bits));
}

FWRT_INLINE fwrt_vec fwrt_vshl(fwrt_vec a, unsigned count, unsigned bits) {
    a = fwrt_vwords(fwrt_shift_left(a.low, count), fwrt_shift_left(a.high, count));
    return bits == 64 ? a : fwrt_vand_not(fwrt_vtwice(fwrt_lows(count, bits)), a);
}

FWRT_INLINE fwrt_vec fwrt_vshr(fwrt_vec a, unsigned count, unsigned bits) {
    a = fwrt_vwords(fwrt_shift_right(a.low, count), fwrt_shift_right(a.high, count));
    return bits == 64 ? a : fwrt_vand(fwrt_vtwice(fwrt_lows(bits - count, bits)), a);
}

FWRT_INLINE fwrt_vec fwrt_vsign(fwrt_vec a, unsigned bits) {
    return fwrt_vwords(fwrt_signs(a.low, bits), fwrt_signs(a.high, bits));
}

FWRT_INLINE fwrt_vec fwrt_vequal(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vwords(fwrt_zeros(a.low ^ b.low, bits), fwrt_zeros(a.high ^ b.high, bits));
}

FWRT_INLINE fwrt_vec fwrt_vbelow(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_vwords(fwrt_belows(a.low, b.low, bits), fwrt_belows(a.high, b.high, bits));
}

FWRT_INLINE fwrt_vec fwrt_vzip_low(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_zip(a.low, b.low, bits);
}

FWRT_INLINE fwrt_vec fwrt_vzip_high(fwrt_vec a, fwrt_vec b, unsigned bits) {
    return fwrt_zip(a.high, b.high, bits);
}

FWRT_INLINE fwrt_vec fwrt_vmiddle(fwrt_vec high, fwrt_vec low) {
    return fwrt_vwords(low.high, high.low);
}

FWRT_INLINE fwrt_vec fwrt_vreverse(fwrt_vec a, unsigned bits) {
    const uint64_t low = fwrt_byte_swap(a.low);
    const uint64_t high = fwrt_byte_swap(a.high);
    return bits == 32   ? fwrt_vwords(fwrt_rotate_right(low, 32), fwrt_rotate_right(high, 32))
           : bits == 64 ? fwrt_vwords(low, high)
                        : fwrt_vwords(high, low);
}

FWRT_INLINE fwrt_vec fwrt_vbroadcast(uint64_t word, unsigned bits) {
    return fwrt_vtwice(fwrt_each(word, bits));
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
