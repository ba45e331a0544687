/* On the named target, walks the stack from within a generator that a kernel calls, as a debugger
 * or an exception would. Prints whether the walk arrived in main. */
#include <stdio.h>
#include <string.h>

#include "kem.h"

unsigned short RtlCaptureStackBackTrace(unsigned skipped, unsigned most, void **frames, void *hash);

static void *in_main;

static int walk(void *arrived, uint8_t *out, size_t size) {
    void *frames[32];
    const int count = RtlCaptureStackBackTrace(0, 32, frames, NULL);
    for (int i = 0; i < count; i++) {
        *(int *)arrived |= frames[i] == in_main;
    }
    memset(out, 1, size);
    return 0;
}

__attribute__((noinline)) static int arrives(void) {
    static uint8_t public_key[KEM_PUBLIC_KEY_BYTES];
    static uint8_t secret_key[KEM_SECRET_KEY_BYTES];
    int arrived = 0;
    const fw_rng generator = {walk, &arrived};
    in_main = __builtin_return_address(0);
    return kem_keypair(public_key, secret_key, &generator) == 0 && arrived;
}

int main(int count, char **arguments) {
    if (kem_use_target(arguments[count - 1]) != 0) {
        return 1;
    }
    printf("%s", arrives() ? "arrived" : "lost");
    return 0;
}
