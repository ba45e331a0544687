/* A bundle's functions, whatever they are. driver.py writes the definitions from its manifest. */
#ifndef AUDIT_CALLS_H
#define AUDIT_CALLS_H

#include <stddef.h>
#include <stdint.h>

#ifndef MAX_BYTES /* of an argument, with room to misalign it */
#define MAX_BYTES (1 << 18)
#endif

enum { MAX_ARGUMENTS = 6, ALIGNMENT = 64 };

typedef struct {
    enum {
        POLY,
        POLYS,
        STATE,
        WORKSPACE,
        BYTES,
        INT8S,
        UINT16S,
        UINT32S,
        UINT32,
        SIZE,
        RNG, /* also coins, whose shares read one stream in turn */
        MASK_RNG
    } type;
    size_t size;
    int written;
    int secret;
    size_t share_size; /* 0 unless masked. The driver must not divide: a check looks for that */
} argument;

static inline int is_number(const argument *described) {
    return described->type == UINT32 || described->type == SIZE;
}

/* An fw_rng, which a bundle without samplers need not declare. */
typedef struct {
    int (*fill)(void *state, uint8_t *out, size_t size);
    void *state;
} generator;

/* A generator's buffer holds its stream. */
typedef struct {
    void *buffer;
    size_t size;
    uint32_t number;
    generator generator;
} value;

typedef struct {
    const char *name;
    uint32_t (*call)(const value *values);
    enum { NOTHING, NUMBER, COUNT, STATUS } result;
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
