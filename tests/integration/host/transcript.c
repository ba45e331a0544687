/* Prints an exchange and a rejection from fixed random bytes, on the target that is named. */
#include <stdio.h>

#include "api.h"

#if defined(SUPERCOP_STYLE)
#define STATUS void
#define SUCCEED
#else
#define STATUS int
#define SUCCEED return failing
#endif

static int failing;

STATUS randombytes(unsigned char *out, unsigned long long size) {
    static unsigned char next;
    for (unsigned long long i = 0; i < size; i++) {
        out[i] = next++;
    }
    SUCCEED;
}

static void print(int status, const unsigned char *bytes, size_t size) {
    printf("%d ", status);
    for (size_t i = 0; i < size; i++) {
        printf("%02x", bytes[i]);
    }
    puts("");
}

int main(int count, char **arguments) {
    static unsigned char public_key[CRYPTO_PUBLICKEYBYTES];
    static unsigned char secret_key[CRYPTO_SECRETKEYBYTES];
    static unsigned char ciphertext[CRYPTO_CIPHERTEXTBYTES];
    unsigned char secret[CRYPTO_BYTES];
    if (count < 2 || kem_use_target(arguments[1]) != 0) {
        return 0;
    }
    failing = count > 2;
    print(crypto_kem_keypair(public_key, secret_key), secret_key, sizeof secret_key);
    print(crypto_kem_enc(ciphertext, secret, public_key), secret, sizeof secret);
    print(crypto_kem_dec(secret, ciphertext, secret_key), secret, sizeof secret);
    ciphertext[0] ^= 1;
    print(crypto_kem_dec(secret, ciphertext, secret_key), secret, sizeof secret);
    print(0, ciphertext, sizeof ciphertext);
    return 0;
}
