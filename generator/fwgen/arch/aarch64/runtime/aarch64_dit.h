/* Arm promises that an instruction's time does not depend on its data only while the bit DIT is
 * set. Each public function sets it where the processor has it, and leaves it as it was.
 */
#ifndef FWRT_AARCH64_DIT_H
#define FWRT_AARCH64_DIT_H

#include <stdint.h>

#include "platform.h"

#if defined(FWRT_SETS_DIT)

FWRT_INTERNAL int fwrt_has_dit(void);

/* By its number, which needs no flag for Armv8.4. */
#define FWRT_DIT_REGISTER "s3_3_c4_c2_5"

/* Gives whether it changed the bit. The barriers keep later instructions from starting early. */
static inline int fwrt_set_dit(void) {
    const uint64_t bit = UINT64_C(1) << 24;
    uint64_t before = bit;
    if (fwrt_has_dit()) {
        __asm__ volatile("mrs %0, " FWRT_DIT_REGISTER : "=r"(before));
    }
    if (before & bit) {
        return 0;
    }
    __asm__ volatile("msr " FWRT_DIT_REGISTER ", %0\n\tdsb nsh\n\tisb" : : "r"(bit) : "memory");
    return 1;
}

static inline void fwrt_restore_dit(int changed) {
    if (changed) {
        __asm__ volatile("msr " FWRT_DIT_REGISTER ", xzr" : : : "memory");
    }
}

#else

static inline int fwrt_set_dit(void) {
    return 0;
}

static inline void fwrt_restore_dit(int changed) {
    (void)changed;
}

#endif
#endif
