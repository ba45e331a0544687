/* Little-endian access to bytes at any alignment, and logic on words. */
#ifndef FWRT_WORD_H
#define FWRT_WORD_H

#include <stddef.h>
#include <stdint.h>

/* FWRT_NOINLINE keeps subroutines shared: copies of them would not fit the instruction cache.
 * The built-in functions stay inline under -ffreestanding and -fno-builtin.
 */
#if defined(__GNUC__) || defined(__clang__)
#define FWRT_NOINLINE __attribute__((noinline, unused))
#define FWRT_MEMCPY __builtin_memcpy
#define FWRT_MEMSET __builtin_memset
#else
#include <string.h>
#define FWRT_NOINLINE
#define FWRT_MEMCPY memcpy
#define FWRT_MEMSET memset
#endif

/* Promises that a pointer is a multiple of size. Some processors load other words byte by byte. */
#if defined(__GNUC__) || defined(__clang__)
#define FWRT_ASSUME_ALIGNED(pointer, size) \
    ((pointer) = (__typeof__(pointer))__builtin_assume_aligned(pointer, size))
#else
#define FWRT_ASSUME_ALIGNED(pointer, size) (void)(pointer)
#endif

static inline void fwrt_set_bytes(uint8_t *bytes, uint8_t byte, size_t size) {
    FWRT_MEMSET(bytes, byte, size);
}

static inline uint64_t fwrt_load8(const uint8_t *bytes) {
    return bytes[0];
}

static inline uint64_t fwrt_load16(const uint8_t *bytes) {
    return fwrt_load8(bytes) | fwrt_load8(bytes + 1) << 8;
}

static inline uint64_t fwrt_load32(const uint8_t *bytes) {
    return fwrt_load16(bytes) | fwrt_load16(bytes + 2) << 16;
}

static inline void fwrt_store8(uint8_t *bytes, uint64_t word) {
    bytes[0] = (uint8_t)word;
}

static inline void fwrt_store16(uint8_t *bytes, uint64_t word) {
    fwrt_store8(bytes, word);
    fwrt_store8(bytes + 1, word >> 8);
}

static inline void fwrt_store32(uint8_t *bytes, uint64_t word) {
    fwrt_store16(bytes, word);
    fwrt_store16(bytes + 2, word >> 16);
}

#if defined(_WIN32) || (defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
#define FWRT_LITTLE_ENDIAN 1

static inline uint64_t fwrt_load64(const uint8_t *bytes) {
    uint64_t word = 0;
    FWRT_MEMCPY(&word, bytes, sizeof word);
    return word;
}

static inline void fwrt_store64(uint8_t *bytes, uint64_t word) {
    FWRT_MEMCPY(bytes, &word, sizeof word);
}

#else
#define FWRT_LITTLE_ENDIAN 0

/* Kernels see arrays of numbers as little-endian bytes. Each size here is in bytes. */
static inline void fwrt_to_host_order16(uint16_t *numbers, size_t size) {
    for (size_t i = 0; i < size / 2; i++) {
        numbers[i] = (uint16_t)fwrt_load16((const uint8_t *)(numbers + i));
    }
}

static inline void fwrt_to_host_order32(uint32_t *numbers, size_t size) {
    for (size_t i = 0; i < size / 4; i++) {
        numbers[i] = (uint32_t)fwrt_load32((const uint8_t *)(numbers + i));
    }
}

static inline void fwrt_write_little_endian32(uint8_t *bytes, const uint32_t *numbers,
                                              size_t size) {
    for (size_t i = 0; i < size / 4; i++) {
        fwrt_store32(bytes + 4 * i, numbers[i]);
    }
}

static inline uint64_t fwrt_load64(const uint8_t *bytes) {
    return fwrt_load32(bytes) | fwrt_load32(bytes + 4) << 32;
}

static inline void fwrt_store64(uint8_t *bytes, uint64_t word) {
    fwrt_store32(bytes, word);
    fwrt_store32(bytes + 4, word >> 32);
}

#endif

static inline uint64_t fwrt_and_not(uint64_t inverted, uint64_t word) {
    return ~inverted & word;
}

/* mask ? a : b, for each bit. */
static inline uint64_t fwrt_choose(uint64_t mask, uint64_t a, uint64_t b) {
    return b ^ ((b ^ a) & mask);
}

static inline uint64_t fwrt_byte_swap(uint64_t word) {
    word = (word & UINT64_C(0x00ff00ff00ff00ff)) << 8 | (word >> 8 & UINT64_C(0x00ff00ff00ff00ff));
    word =
        (word & UINT64_C(0x0000ffff0000ffff)) << 16 | (word >> 16 & UINT64_C(0x0000ffff0000ffff));
    return word << 32 | word >> 32;
}

/* Marks a value that the function's contract reveals. A dynamic check of constant time can define
 * FW_DECLASSIFY(pointer, size) to be told of each.
 */
static inline uint64_t fwrt_declassify(uint64_t word) {
#if defined(FW_DECLASSIFY)
    FW_DECLASSIFY(&word, sizeof word);
#endif
    return word;
}

#endif
