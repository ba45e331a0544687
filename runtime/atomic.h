/* A small number that threads may read and set at once. It guards no other data. */
#ifndef FWRT_ATOMIC_H
#define FWRT_ATOMIC_H

/* The compilers' own atomics work under any -std=, and need no header from the C library. */
#if defined(_MSC_VER) && !defined(__clang__)

#include <intrin.h>

typedef volatile long fwrt_atomic;

static inline int fwrt_atomic_get(fwrt_atomic *place) {
    return (int)*place;
}

static inline void fwrt_atomic_set(fwrt_atomic *place, int value) {
    _InterlockedExchange(place, value);
}

static inline void fwrt_atomic_set_if_zero(fwrt_atomic *place, int value) {
    _InterlockedCompareExchange(place, value, 0);
}

#else

typedef struct {
    int value;
} fwrt_atomic;

static inline int fwrt_atomic_get(fwrt_atomic *place) {
    return __atomic_load_n(&place->value, __ATOMIC_RELAXED);
}

static inline void fwrt_atomic_set(fwrt_atomic *place, int value) {
    __atomic_store_n(&place->value, value, __ATOMIC_SEQ_CST);
}

static inline void fwrt_atomic_set_if_zero(fwrt_atomic *place, int value) {
    int zero = 0;
    __atomic_compare_exchange_n(&place->value, &zero, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

#endif
#endif
