/* Writes each step of each call to the file trace-N, for traces.py to read. */
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#include "step.h"

/* Linux saves the general registers first, and then rip. */
enum { GENERAL_REGISTERS = 16, MAX_STEPS = 1 << 21 };

typedef struct {
    uint64_t general[GENERAL_REGISTERS];
    const uint8_t *rip;
} registers;

static struct {
    registers before;
    uint8_t code[16];
} steps[MAX_STEPS];
static volatile size_t step_count;

static void record(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    if (step_count < MAX_STEPS) {
        const size_t i = step_count++;
        memcpy(&steps[i].before, &((ucontext_t *)context)->uc_mcontext, sizeof(registers));
        memcpy(steps[i].code, steps[i].before.rip, sizeof steps[i].code);
    }
}

uint32_t observe(const function *callee, value *values) {
    static int calls;
    step_count = 0;
    const uint32_t result = step_through(callee, values, record);
    if (step_count == 0 || step_count == MAX_STEPS) {
        fail(callee, "no steps, or too many");
    }
    char name[32];
    snprintf(name, sizeof name, "trace-%d", calls++);
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(steps, sizeof steps[0], step_count, file) != step_count || fclose(file)) {
        fail(callee, "cannot write the trace");
    }
    return result;
}
