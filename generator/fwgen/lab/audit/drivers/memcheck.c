/* Tells memcheck that secrets are undefined. It then reports a branch or address that uses one. */
#include <valgrind/memcheck.h>

#include "calls.h"

uint32_t observe(const function *callee, value *values) {
    if (!RUNNING_ON_VALGRIND) {
        fail(callee, "not under valgrind");
    }
    for (int i = 0; i < callee->count; i++) {
        const argument *passed = &callee->arguments[i];
        if (passed->secret) {
            void *secret = passed->type == UINT32 ? &values[i].number : values[i].buffer;
            VALGRIND_MAKE_MEM_UNDEFINED(secret, values[i].size);
        }
    }
    uint32_t result = callee->call(values);
    VALGRIND_MAKE_MEM_DEFINED(&result, sizeof result);
    for (int i = 0; i < callee->count; i++) {
        VALGRIND_MAKE_MEM_DEFINED(values[i].buffer, values[i].size);
    }
    return result;
}
