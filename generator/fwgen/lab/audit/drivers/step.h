/* Single-steps a call within this process, by the trap flag. */
#ifndef AUDIT_STEP_H
#define AUDIT_STEP_H

#include <signal.h>

#include "calls.h"

/* From step.S. Raises SIGTRAP after each instruction of call(values). */
uint32_t stepped_call(const value *values, uint32_t (*call)(const value *));

static inline uint32_t step_through(const function *callee, const value *values,
                                    void (*on_step)(int, siginfo_t *, void *)) {
    const struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    if (sigaction(SIGTRAP, &action, NULL) != 0) {
        fail(callee, "cannot handle SIGTRAP");
    }
    return stepped_call(values, callee->call);
}

#endif
