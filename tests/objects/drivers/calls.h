/* A bundle's functions, whatever they are. driver.py writes the definitions from its manifest. */
#ifndef OBJECTS_CALLS_H
#define OBJECTS_CALLS_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_ARGUMENTS = 6, MAX_BYTES = 1 << 16, ALIGNMENT = 64 };

typedef struct {
    enum { POLY, BYTES, UINT32 } type;
    size_t size;
    int written;
    int secret;
} argument;

typedef struct {
    void *buffer;
    uint32_t number;
} value;

typedef struct {
    const char *name;
    uint32_t (*call)(const value *values);
    int returns;
    int count;
    argument arguments[MAX_ARGUMENTS];
} function;

extern const function functions[];

const char *current_target(void);
int use_target(const char *name);

/* Makes one call. Each check links a definition of its own. */
uint32_t observe(const function *callee, value *values);

_Noreturn void fail(const function *callee, const char *fault);

#endif
