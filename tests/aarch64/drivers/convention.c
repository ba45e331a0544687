/* An observer for the audit's driver. Each call must keep C's registers and the bit DIT, leave
 * nothing in the vector registers, and call its generator with DIT set and a stack that unwinds.
 */
#include <unwind.h>

#include "calls.h"

typedef struct {
    uint64_t words[30], vectors[32][2];
} registers;

uint32_t call_with_marks(uint32_t (*call)(const value *), const value *values, registers *after);

enum { DIT = 1 << 24 };

static const function *observed;
static int (*real_fill)(void *, uint8_t *, size_t);

/* For FW_CPU_PROBE. QEMU 7 has DIT, but leaves it out of AT_HWCAP. */
uint32_t every_feature(void) {
    return UINT32_MAX;
}

static uint64_t dit(void) {
    uint64_t bits = 0;
    __asm__ volatile("mrs %0, s3_3_c4_c2_5" : "=r"(bits));
    return bits;
}

static _Unwind_Reason_Code find_caller(struct _Unwind_Context *frame, void *found) {
    if (_Unwind_GetIP(frame) - (uintptr_t)call_with_marks < 1024) {
        *(int *)found |= _Unwind_GetGR(frame, 19) == 19 && _Unwind_GetGR(frame, 28) == 28;
    }
    return _URC_NO_REASON;
}

static int watchful_fill(void *state, uint8_t *out, size_t size) {
    int found = 0;
    _Unwind_Backtrace(find_caller, &found);
    if (!found) {
        fail(observed, "cannot be unwound");
    }
    if (!dit()) {
        fail(observed, "works without DIT");
    }
    return real_fill(state, out, size);
}

static void check(const registers *after) {
    for (uint64_t n = 18; n < 30; n++) {
        if (after->words[n] != n) {
            fail(observed, "changes a register that C keeps");
        }
    }
    for (uint64_t n = 0; n < 32; n++) {
        if (after->vectors[n][0] != (n / 8 == 1 ? n : 0) || after->vectors[n][1] != 0) {
            fail(observed, "leaves a vector register changed");
        }
    }
}

uint32_t observe(const function *callee, value *values) {
    static uint64_t before;
    registers after;
    observed = callee;
    for (int i = 0; i < callee->count; i++) {
        if (callee->arguments[i].type == RNG) {
            real_fill = values[i].generator.fill;
            values[i].generator.fill = watchful_fill;
        }
    }
    before ^= DIT;
    __asm__ volatile("msr s3_3_c4_c2_5, %0" : : "r"(before));
    const uint32_t result = call_with_marks(callee->call, values, &after);
    if (dit() != before) {
        fail(callee, "changes DIT");
    }
    check(&after);
    return result;
}
