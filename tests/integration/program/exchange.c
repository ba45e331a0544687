/* Tries the system's generator. Then, on each named target that runs, prints the secrets of an
 * exchange and a rejection. It needs no header, so that it builds where there is no SDK. */
#include "kem.h"

#if __STDC_HOSTED__
#include <stdio.h>
#else
int printf(const char *format, ...);
#endif

enum { SECRET = KEM_SHARED_SECRET_BYTES };

static uint8_t public_key[KEM_PUBLIC_KEY_BYTES];
static uint8_t secret_key[KEM_SECRET_KEY_BYTES];

static const char *generator(void) {
#if defined(KEM_HAS_SYSTEM_RNG)
    static uint8_t other_key[KEM_PUBLIC_KEY_BYTES];
    if (kem_keypair(public_key, secret_key, kem_system_rng()) != 0 ||
        kem_keypair(other_key, secret_key, kem_system_rng()) != 0) {
        return "failing";
    }
    for (size_t i = 0; i < sizeof other_key; i++) {
        if (public_key[i] != other_key[i]) {
            return "system";
        }
    }
    return "repeating";
#else
    return "none";
#endif
}

static int exchange(void) {
    static const uint8_t seed[64] = {1};
    static uint8_t ciphertext[KEM_CIPHERTEXT_BYTES];
    uint8_t secrets[3][SECRET];
    int failed = kem_keypair_seeded(public_key, secret_key, seed);
    failed |= kem_encaps_seeded(ciphertext, secrets[0], public_key, seed);
    failed |= kem_decaps(secrets[1], ciphertext, secret_key);
    ciphertext[0] ^= 1;
    failed |= kem_decaps(secrets[2], ciphertext, secret_key);
    printf("%s ", kem_target());
    for (int i = 0; i < 3 * SECRET; i++) {
        printf("%02x", (unsigned)secrets[i / SECRET][i % SECRET]);
    }
    printf("\n");
    return failed;
}

int main(int count, char **names) {
    int failed = 0;
    printf("%s\n", generator());
    for (int i = 1; i < count; i++) {
        if (kem_use_target(names[i]) == 0) {
            failed |= exchange();
        }
    }
    return failed;
}
