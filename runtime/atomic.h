/* A small number that threads may read and set at once. It guards no other data. */
#ifndef FWRT_ATOMIC_H
#define FWRT_ATOMIC_H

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

#include <stdatomic.h>

typedef atomic_int fwrt_atomic;

static inline int fwrt_atomic_get(fwrt_atomic *place) {
    return atomic_load_explicit(place, memory_order_relaxed);
}

static inline void fwrt_atomic_set(fwrt_atomic *place, int value) {
    atomic_store(place, value);
}

static inline void fwrt_atomic_set_if_zero(fwrt_atomic *place, int value) {
    int zero = 0;
    atomic_compare_exchange_strong(place, &zero, value);
}

#endif
#endif
