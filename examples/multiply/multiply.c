/* Inverts and multiplies in GF(2)[x]/(x^12323 + 1), the ring of BIKE's level 1. */
#include <stdio.h>
#include <string.h>

#include "fw_bike_l1.h"

int main(void) {
    /* a = 1 + x + x^100. In this ring an odd weight below r makes an element invertible. */
    uint8_t bytes[FW_BIKE_L1_POLY_BYTES] = {0x03};
    bytes[100 / 8] = 1 << (100 % 8);

    fw_bike_l1_poly a;
    fw_bike_l1_poly inverse;
    fw_bike_l1_poly product;
    fw_bike_l1_poly_from_bytes(&a, bytes);
    fw_bike_l1_poly_inv(&inverse, &a);
    fw_bike_l1_poly_mul(&product, &a, &inverse);
    fw_bike_l1_poly_to_bytes(bytes, &product);

    const uint8_t one[FW_BIKE_L1_POLY_BYTES] = {0x01};
    if (memcmp(bytes, one, sizeof one) != 0) {
        fputs("a * a^-1 is not 1\n", stderr);
        return 1;
    }
    printf("a * a^-1 = 1, on the %s target\n", fw_bike_l1_target());
    return 0;
}
