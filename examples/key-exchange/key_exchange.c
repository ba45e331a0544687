/* Alice and Bob agree on a secret with BIKE at level 1. Only the public key and the ciphertext
 * would cross a network. A KEM does not tell either of them who the other is.
 */
#include <stdio.h>
#include <string.h>

#include "fw_bike_l1.h"

static int failed(const char *step, int status) {
    if (status != 0) {
        fprintf(stderr, "%s failed with status %d\n", step, status);
    }
    return status != 0;
}

int main(void) {
    const fw_rng *rng = fw_bike_l1_system_rng();

    /* Alice makes a key pair for this exchange alone: one-time keys are BIKE's safe use. */
    uint8_t public_key[FW_BIKE_L1_PUBLIC_KEY_BYTES];
    uint8_t secret_key[FW_BIKE_L1_SECRET_KEY_BYTES];
    if (failed("Key generation", fw_bike_l1_keypair(public_key, secret_key, rng))) {
        return 1;
    }
    printf("Alice sends a public key of %zu bytes\n", sizeof public_key);

    uint8_t ciphertext[FW_BIKE_L1_CIPHERTEXT_BYTES];
    uint8_t bobs_secret[FW_BIKE_L1_SHARED_SECRET_BYTES];
    if (failed("Encapsulation", fw_bike_l1_encaps(ciphertext, bobs_secret, public_key, rng))) {
        return 1;
    }
    printf("Bob sends a ciphertext of %zu bytes\n", sizeof ciphertext);

    /* An altered ciphertext is no error: it gives Alice a secret that Bob does not have. */
    uint8_t alices_secret[FW_BIKE_L1_SHARED_SECRET_BYTES];
    if (failed("Decapsulation", fw_bike_l1_decaps(alices_secret, ciphertext, secret_key))) {
        return 1;
    }

    /* A real protocol would now derive its keys, and wipe the secret key and the shared secret. */
    if (memcmp(alices_secret, bobs_secret, sizeof bobs_secret) != 0) {
        fputs("The secrets differ\n", stderr);
        return 1;
    }
    printf("They share a secret of %zu bytes, made on the %s target\n", sizeof bobs_secret,
           fw_bike_l1_target());
    return 0;
}
