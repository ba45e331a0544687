/* Usage: made_up_cpu LEAF1_ECX LEAF7_EBX LEAF7_ECX XCR0
 *
 * Prints the target that a bundle built with -DFW_CPU_PROBE=made_up_probe chooses there.
 */
#include <stdio.h>
#include <stdlib.h>

#include "calls.h"
#include "cpu.h"

static fwrt_cpu_report report;

uint32_t made_up_probe(void) {
    return fwrt_cpu_features(report);
}

static uint32_t word(const char *text) {
    return (uint32_t)strtoul(text, NULL, 0);
}

int main(int argc, char **argv) {
    if (argc != 5) {
        return EXIT_FAILURE;
    }
    report = (fwrt_cpu_report){word(argv[1]), word(argv[2]), word(argv[3]), word(argv[4])};
    puts(current_target());
    return EXIT_SUCCESS;
}
