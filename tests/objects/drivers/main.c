/* Usage: driver [TARGET] < CASES
 *
 * A case is a function's number in one byte, then the bytes of each argument. Prints a line of
 * results for each case, and then the target in use.
 */
#include <stdio.h>
#include <stdlib.h>

#include "calls.h"

static _Alignas(ALIGNMENT) uint8_t storage[MAX_ARGUMENTS][MAX_BYTES];

_Noreturn void fail(const function *callee, const char *fault) {
    fprintf(stderr, "%s: %s\n", callee->name, fault);
    _Exit(EXIT_FAILURE);
}

static value read_argument(const function *callee, int position) {
    const argument *wanted = &callee->arguments[position];
    uint8_t *bytes = storage[position] + (wanted->type == BYTES); /* misaligned where allowed */
    if (wanted->size >= MAX_BYTES || fread(bytes, 1, wanted->size, stdin) != wanted->size) {
        fail(callee, "cannot read an argument");
    }
    value read = {bytes, 0};
    for (int i = 0; wanted->type == UINT32 && i < 4; i++) {
        read.number |= (uint32_t)bytes[i] << 8 * i;
    }
    return read;
}

static void run_case(const function *callee) {
    value values[MAX_ARGUMENTS] = {{NULL, 0}};
    const int count = callee->count;
    for (int i = 0; i < count; i++) {
        values[i] = read_argument(callee, i);
    }
    const unsigned long result = observe(callee, values);
    printf("%s %lu", callee->name, result);
    for (int i = 0; i < count; i++) {
        const uint8_t *bytes = values[i].buffer;
        putchar(' ');
        for (size_t at = 0; callee->arguments[i].written && at < callee->arguments[i].size; at++) {
            printf("%02x", bytes[at]);
        }
    }
    putchar('\n');
}

int main(int argc, char **argv) {
    if (argc > 1 && use_target(argv[1]) != 0) {
        fprintf(stderr, "cannot use %s\n", argv[1]);
        return EXIT_FAILURE;
    }
    for (int number = getchar(); number != EOF; number = getchar()) {
        run_case(&functions[number]);
    }
    puts(current_target());
    return EXIT_SUCCESS;
}
