/* Calls ENTRY(out, data, generator) on SIZE bytes of standard input, and writes its result and out.
 * The tables follow the data. */
#include <stdint.h>
#include <stdio.h>

typedef struct {
    int (*fill)(void *, uint8_t *, size_t);
    void *state;
} generator;

#ifndef SIZE
#define SIZE 512
#endif

uint64_t ENTRY(uint8_t *out, const uint8_t *data, const generator *rng, uint8_t *workspace,
               const uint8_t *tables);

enum { ROOM = 1 << 20 };
static _Alignas(64) uint8_t input[ROOM], output[ROOM], workspace[ROOM];

static int count_up(void *state, uint8_t *out, size_t size) {
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)(i + 1);
    }
    return state != input;
}

int main(void) {
    const generator rng = {count_up, input};
    if (fread(input, 1, ROOM, stdin) < SIZE) {
        return 1;
    }
    printf("%llu ", (unsigned long long)ENTRY(output, input, &rng, workspace, input + SIZE));
    for (size_t i = 0; i < SIZE; i++) {
        printf("%02x", output[i]);
    }
    return 0;
}
