/* Calls with every register filled, and checks what is in them afterwards. */
#include "convention.h"

#include <stdio.h>
#include <string.h>

#include "calls.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R12 = 12, WORDS = 16 };
enum { VECTORS = 32, NARROW_VECTORS = 16, XMM = 16, YMM = 32, ZMM = 64, MASKS = 8 };
enum { STACK_WORDS = 16, HOME_WORDS = 4, WORKSPACE_BYTES = 1 << 20, DIRECTION_FLAG = 0x400 };

/* convention.S knows this layout. */
typedef struct {
    uint8_t vectors[VECTORS][ZMM];
    uint64_t masks[MASKS];
    uint64_t words[WORDS];
    uint64_t stack[STACK_WORDS]; /* from just above the return address */
    uint64_t flags;
} machine;

/* Loads the machine, calls, and stores it again. words[RSP] becomes how far rsp moved. */
machine probed_machine;
void probed_call(void (*address)(void), int has_avx512);

/* Calls read_stream, and then spoils all that either convention lets a generator spoil. */
int probed_fill(void *state, uint8_t *out, size_t size);
int fill_was_misaligned;

static _Alignas(ALIGNMENT) uint8_t workspace[WORKSPACE_BYTES];

static void fill(machine *state) {
    uint8_t *bytes = (uint8_t *)state;
    uint32_t seed = 1;
    for (size_t i = 0; i < sizeof *state; i++) {
        seed = seed * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(seed >> 24 | 1);
    }
    state->words[RSP] = 0;
}

static uint64_t *argument_place(machine *state, int position) {
    static const int system_v[] = {RDI, RSI, RDX, RCX, R8, R9};
    static const int microsoft[] = {RCX, RDX, R8, R9};
    if (microsoft_abi) {
        return position < HOME_WORDS ? &state->words[microsoft[position]] : &state->stack[position];
    }
    return position < 6 ? &state->words[system_v[position]] : &state->stack[position - 6];
}

static void pass(machine *state, const function *callee, const value *values, entry called) {
    /* A twin's kernel is the plain form's. */
    const int is_twin = callee->arguments[callee->count - 1].type == WORKSPACE;
    const int count = callee->count - (called.tables && is_twin);
    for (int i = 0; i < count; i++) {
        uint64_t *place = argument_place(state, i);
        if (callee->arguments[i].type == RNG) {
            static generator probed;
            probed = (generator){probed_fill, values[i].generator.state};
            *place = (uintptr_t)&probed;
        } else if (callee->arguments[i].type == SIZE) {
            *place = values[i].number;
        } else if (callee->arguments[i].type != UINT32) {
            *place = (uintptr_t)values[i].buffer;
        } else {
            /* A kernel's numbers are uint64_t. A public function must ignore the upper half. */
            *place = (called.tables ? 0 : *place << 32) | values[i].number;
        }
    }
    if (called.tables) {
        *argument_place(state, count) = (uintptr_t)workspace;
        *argument_place(state, count + 1) = (uintptr_t)called.tables;
    }
}

static void expect(int holds, const function *callee, const char *fault, int number) {
    if (!holds) {
        char message[80];
        snprintf(message, sizeof message, "%s %d", fault, number);
        fail(callee, message);
    }
}

static int is_zero(const void *bytes, size_t size) {
    static const uint8_t zeros[ZMM];
    return memcmp(bytes, zeros, size) == 0;
}

static void check_kept(const function *callee, const machine *before, const machine *after) {
    for (int i = 0; i < WORDS; i++) {
        const int kept = (i >= RBX && i <= (microsoft_abi ? RDI : RBP)) || i >= R12;
        expect(!kept || after->words[i] == before->words[i], callee, "changed general register", i);
    }
    for (int i = 6; microsoft_abi && i < NARROW_VECTORS; i++) {
        const int same = memcmp(after->vectors[i], before->vectors[i], XMM) == 0;
        expect(same, callee, "changed vector register", i);
    }
    for (int i = microsoft_abi ? HOME_WORDS : 0; i < STACK_WORDS; i++) {
        expect(after->stack[i] == before->stack[i], callee, "changed the caller's stack word", i);
    }
    if (after->flags & DIRECTION_FLAG) {
        fail(callee, "set the direction flag");
    }
}

/* A kernel clears only what it used, so a register may also be as it was. */
static void check_cleared(const function *callee, const machine *before, const machine *after,
                          int has_avx512) {
    for (int i = 0; i < (has_avx512 ? VECTORS : NARROW_VECTORS); i++) {
        const uint8_t *now = after->vectors[i];
        const size_t low = i < NARROW_VECTORS ? XMM : ZMM;
        const int clear = is_zero(now, low) || memcmp(now, before->vectors[i], low) == 0;
        expect(clear, callee, "left data in vector register", i);
        const size_t upper = (size_t)(has_avx512 ? ZMM : YMM) - low;
        expect(is_zero(now + low, upper), callee, "left the upper part of vector register", i);
    }
    for (int i = 0; i < MASKS; i++) {
        const int clear = after->masks[i] == 0 || after->masks[i] == before->masks[i];
        expect(clear, callee, "left data in mask register", i);
    }
}

/* A kernel leaves it to the public function to clear the arrays and negate the status. */
static uint32_t as_public_status(const function *callee, const value *values, uint32_t status) {
    for (int i = 0; status != 0 && i < callee->count; i++) {
        if (callee->arguments[i].written && callee->arguments[i].type != STATE) {
            memset(values[i].buffer, 0, values[i].size);
        }
    }
    return 0 - status;
}

uint32_t observe(const function *callee, value *values) {
    const entry called = entries[callee - functions];
    const int has_avx512 = __builtin_cpu_supports("avx512bw") != 0;
    machine before;
    fill(&before);
    pass(&before, callee, values, called);
    probed_machine = before;
    probed_call(called.address, has_avx512);
    check_kept(callee, &before, &probed_machine);
    if (called.tables) {
        check_cleared(callee, &before, &probed_machine, has_avx512);
    }
    if (fill_was_misaligned) {
        fail(callee, "called the generator on a misaligned stack");
    }
    const uint32_t result = callee->result == NOTHING ? 0 : (uint32_t)probed_machine.words[RAX];
    return called.tables && callee->result == STATUS ? as_public_status(callee, values, result)
                                                     : result;
}
