/* Unwinds from every instruction of a call, as a profiler or a debugger may. */
#include <string.h>
#include <unwind.h>

#include "step.h"

enum { KEPT_COUNT = 6, MAX_DEPTH = 64 };

/* DWARF's numbers for rbx, rbp and r12 to r15. */
static const int kept_registers[KEPT_COUNT] = {3, 6, 12, 13, 14, 15};

typedef struct {
    int depth;
    int reached;
    uint64_t kept[KEPT_COUNT];
} caller_frame;

static caller_frame first_seen;
static volatile size_t step_count;
static const function *current;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *state) {
    caller_frame *caller = state;
    if (_Unwind_GetRegionStart(frame) != (uintptr_t)stepped_call) {
        /* Wrong unwind data can lead round in a circle. */
        return ++caller->depth < MAX_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
    }
    caller->reached = 1;
    for (int i = 0; i < KEPT_COUNT; i++) {
        caller->kept[i] = _Unwind_GetGR(frame, kept_registers[i]);
    }
    return _URC_END_OF_STACK;
}

static void unwind(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    (void)context;
    caller_frame caller = {0, 0, {0}};
    _Unwind_Backtrace(visit, &caller);
    if (step_count++ == 0) {
        first_seen = caller;
    }
    if (!caller.reached) {
        fail(current, "the unwinder did not reach the caller");
    }
    if (memcmp(caller.kept, first_seen.kept, sizeof caller.kept) != 0) {
        fail(current, "the unwinder lost a register of the caller's");
    }
}

uint32_t observe(const function *callee, value *values) {
    current = callee;
    step_count = 0;
    const uint32_t result = step_through(callee, values, unwind);
    if (step_count == 0) {
        fail(callee, "no steps");
    }
    return result;
}
