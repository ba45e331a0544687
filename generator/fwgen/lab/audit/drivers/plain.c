#include "calls.h"

uint32_t observe(const function *callee, value *values) {
    return callee->call(values);
}
