/* Clears memory that held secrets, even if nothing reads it afterwards. */
#ifndef FWRT_WIPE_H
#define FWRT_WIPE_H

#include <stddef.h>
#include <string.h>

#if defined(FW_WIPE)
void FW_WIPE(void *memory, size_t size);
#endif

static inline void fwrt_wipe(void *memory, size_t size) {
#if defined(FW_WIPE)
    FW_WIPE(memory, size);
#elif defined(__GNUC__) || defined(__clang__)
    memset(memory, 0, size);
    __asm__ volatile("" : : "r"(memory) : "memory");
#else
    void *(*volatile clear)(void *, int, size_t) = memset;
    clear(memory, 0, size);
#endif
}

/* The frames of the presets' C kernels take under half of this, at -O2 with GCC and Clang. */
enum { FWRT_KERNEL_FRAMES = 8192 };

static inline void fwrt_wipe_own_frame(void) {
    unsigned char frame[FWRT_KERNEL_FRAMES];
    fwrt_wipe(frame, sizeof frame);
}

/* Clears the stack below the caller, where a C kernel that has just returned spilled registers. */
static inline void fwrt_wipe_frames(void) {
    void (*volatile never_inlined)(void) = fwrt_wipe_own_frame;
    never_inlined();
    never_inlined = NULL; /* a tail call would start higher up the stack */
}

#endif
