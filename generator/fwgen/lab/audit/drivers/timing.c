/* Times one function on inputs from three groups, in random order, for timing.py.
 *
 * The file `plan` names the function. Its first call gives the input of group 0, its second that
 * of group 1, and the others those of group 2. After the last, the file `times` gets a word for
 * each measurement: its ticks times 4, plus its group.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../timer.h"
#include "calls.h"
#include "stream.h"

enum { RANDOM_GROUP = 2, INPUTS = 32, BATCH = 32 };

typedef struct {
    value values[MAX_ARGUMENTS];
} input;

static struct { uint64_t function, milliseconds, fewest, most; } plan;

static void read_plan(const function *callee) {
    FILE *file = fopen("plan", "rb");
    if (!file || fread(&plan, sizeof plan, 1, file) != 1 || fclose(file)) {
        fail(callee, "cannot read the plan");
    }
}

static void allocate(const function *callee, input *made, const value *like) {
    for (int i = 0; i < callee->count; i++) {
        made->values[i].buffer = malloc(like[i].size + 1);
        if (!made->values[i].buffer) {
            fail(callee, "out of memory");
        }
    }
}

static void copy(const function *callee, value *to, const value *from) {
    for (int i = 0; i < callee->count; i++) {
        memcpy(to[i].buffer, from[i].buffer, from[i].size);
        to[i].size = from[i].size;
        to[i].number = from[i].number;
    }
}

static uint64_t ticks_of_call(const function *callee, value *values, const input *given) {
    copy(callee, values, given->values);
    stream_position = 0;
    __builtin_ia32_mfence(); /* or the copy's stores would be timed too */
    const uint64_t start = timer_now();
    callee->call(values);
    return timer_now() - start;
}

/* Inputs first go to places that do not depend on their group, so that no address tells of it. */
static void measure(const function *callee, value *values, const input *inputs) {
    static input batch[BATCH];
    for (int i = 0; i < BATCH; i++) {
        allocate(callee, &batch[i], values);
    }
    FILE *file = fopen("times", "wb");
    const clock_t end = clock() + (clock_t)plan.milliseconds * (CLOCKS_PER_SEC / 1000);
    for (uint64_t made = 0; file && (made < plan.fewest || (made < plan.most && clock() < end));
         made += BATCH) {
        uint64_t words[BATCH];
        for (int i = 0; i < BATCH; i++) {
            const uint64_t random = timer_random(made + i);
            const uint64_t among_random = (random & UINT32_MAX) * (INPUTS - RANDOM_GROUP) >> 32;
            words[i] = (random >> 32) * (RANDOM_GROUP + 1) >> 32;
            const uint64_t chosen = words[i] + (words[i] == RANDOM_GROUP ? among_random : 0);
            copy(callee, batch[i].values, inputs[chosen].values);
        }
        ticks_of_call(callee, values, &inputs[RANDOM_GROUP]); /* refills the caches */
        for (int i = 0; i < BATCH; i++) {
            words[i] += 4 * ticks_of_call(callee, values, &batch[i]);
        }
        fwrite(words, sizeof words, 1, file);
    }
    if (!file || ferror(file) || fclose(file)) {
        perror("times");
        fail(callee, "cannot write the times");
    }
}

uint32_t observe(const function *callee, value *values) {
    static input inputs[INPUTS];
    static int count;
    read_plan(callee);
    if (callee == &functions[plan.function] && count < INPUTS) {
        allocate(callee, &inputs[count], values);
        copy(callee, inputs[count].values, values);
        if (++count == INPUTS) {
            measure(callee, values, inputs);
            copy(callee, values, inputs[INPUTS - 1].values);
            stream_position = 0;
        }
    }
    return callee->call(values);
}
