/* A decoder of your own, on fwgen's kernels. docs/failure-rates.md has the contract.
 *
 *     fwgen dfr --r 9601 --w 142 --t 134 --decoder examples/decoder/cautious.c
 *
 * It flips only the positions near the largest counter, and only those that most checks blame.
 * It is for simulation: its time depends on the key and the error.
 */
#include "dfr.h"

enum { MOST_ITERATIONS = 30, DELTA = 3, MAJORITY = DFR_D / 2 + 1 };

/* e starts as zero. The result is the number of iterations used. */
uint32_t user_decode(dfr_poly e[2], const dfr_poly *syndrome, const uint32_t *h0,
                     const uint32_t *h1) {
    const uint32_t *const h[2] = {h0, h1};
    dfr_poly remaining = *syndrome;
    uint8_t upc[2][DFR_R];
    uint32_t iterations = 0;
    for (; iterations < MOST_ITERATIONS && dfr_poly_weight(&remaining) != 0; iterations++) {
        uint32_t threshold = MAJORITY;
        for (int block = 0; block < 2; block++) {
            dfr_count_upc_vartime(upc[block], &remaining, h[block]);
            const uint32_t largest = dfr_upc_max(upc[block]);
            if (largest > threshold + DELTA) {
                threshold = largest - DELTA;
            }
        }
        for (int block = 0; block < 2; block++) {
            dfr_poly flips;
            dfr_upc_at_least(&flips, upc[block], threshold);
            dfr_poly_add(&e[block], &e[block], &flips);
            dfr_update_syndrome_vartime(&remaining, &flips, h[block]);
        }
    }
    return iterations;
}
