/* Follows the frame pointers from every instruction of a call, as `perf record --call-graph fp`
 * does. They must lead up the stack to the frame that was current when the call began. */
#include <stddef.h>

#include "step.h"

/* In the kernel's struct ucontext, the general registers follow the flags, a link and a stack. */
typedef struct {
    uintptr_t flags, link;
    stack_t stack;
    struct sigcontext registers;
} interrupted;

typedef struct frame {
    const struct frame *caller;
    const char *return_address;
} frame;

extern const char code_start[] __asm__("__executable_start");
extern const char code_end[] __asm__("etext");

static const frame *outermost;
static const function *current;

static void walk(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    const struct sigcontext *registers = &((const interrupted *)context)->registers;
    const frame *at = (const frame *)registers->rbp; /* NOLINT(performance-no-int-to-ptr) */
    if (outermost == NULL) {
        outermost = at;
    }
    for (uintptr_t floor = registers->rsp; at != outermost; at = at->caller) {
        if ((uintptr_t)at < floor || (uintptr_t)at > (uintptr_t)outermost) {
            fail(current, "the chain of frames left the stack");
        }
        if (at->return_address < code_start || at->return_address >= code_end) {
            fail(current, "the chain of frames has no return address");
        }
        floor = (uintptr_t)(at + 1);
    }
}

uint32_t observe(const function *callee, value *values) {
    current = callee;
    outermost = NULL;
    const uint32_t result = step_through(callee, values, walk);
    if (outermost == NULL) {
        fail(callee, "no steps");
    }
    return result;
}
