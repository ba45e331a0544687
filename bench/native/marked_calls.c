/* For the audit's driver: tells its plugin for QEMU where each call begins and ends. */
#include <unistd.h>

#include "calls.h"
#include "marks.h"

uint32_t observe(const function *callee, value *values) {
    close(CALL_BEGINS);
    const uint32_t result = callee->call(values);
    close(CALL_ENDS);
    return result;
}
