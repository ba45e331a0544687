/* The hashes that BIKE and HQC ask of their host, from OpenSSL. */
#include <openssl/evp.h>
#include <stdint.h>
#include <stdlib.h>

/* The bundle has no way to hear of a failure, and must not go on after one. */
static void require(int succeeded) {
    if (!succeeded) {
        abort();
    }
}

void fw_sha3_256(uint8_t *out, const uint8_t *in, size_t in_size) {
    require(EVP_Digest(in, in_size, out, NULL, EVP_sha3_256(), NULL));
}

void fw_sha3_384(uint8_t *out, const uint8_t *in, size_t in_size) {
    require(EVP_Digest(in, in_size, out, NULL, EVP_sha3_384(), NULL));
}

void fw_sha3_512(uint8_t *out, const uint8_t *in, size_t in_size) {
    require(EVP_Digest(in, in_size, out, NULL, EVP_sha3_512(), NULL));
}

void fw_shake256(uint8_t *out, size_t out_size, const uint8_t *in, size_t in_size) {
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    require(context != NULL && EVP_DigestInit_ex(context, EVP_shake256(), NULL) &&
            EVP_DigestUpdate(context, in, in_size) && EVP_DigestFinalXOF(context, out, out_size));
    EVP_MD_CTX_free(context);
}
