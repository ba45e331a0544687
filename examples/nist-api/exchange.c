/* A program that knows only NIST's interface, and so serves any KEM. */
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "api.h"

/* The bundle takes all its randomness from here. */
int randombytes(unsigned char *out, unsigned long long size) {
    return getentropy(out, (size_t)size);
}

int main(void) {
    static unsigned char public_key[CRYPTO_PUBLICKEYBYTES];
    static unsigned char secret_key[CRYPTO_SECRETKEYBYTES];
    static unsigned char ciphertext[CRYPTO_CIPHERTEXTBYTES];
    unsigned char sent[CRYPTO_BYTES];
    unsigned char received[CRYPTO_BYTES];
    if (crypto_kem_keypair(public_key, secret_key) != 0 ||
        crypto_kem_enc(ciphertext, sent, public_key) != 0 ||
        crypto_kem_dec(received, ciphertext, secret_key) != 0 ||
        memcmp(sent, received, sizeof sent) != 0) {
        fputs("The exchange failed\n", stderr);
        return 1;
    }
    printf("%s agreed on %d bytes\n", CRYPTO_ALGNAME, CRYPTO_BYTES);
    return 0;
}
