/* What convention.c calls. test_convention.py writes the definitions. */
#ifndef OBJECTS_CONVENTION_H
#define OBJECTS_CONVENTION_H

#include <stdint.h>

/* A kernel's entry point, or a public function if there are no tables. */
typedef struct {
    void (*address)(void);
    const uint8_t *tables;
} entry;

extern const entry entries[];        /* in the order of functions[] */
extern const int microsoft_abi;      /* of the entries */
extern const int microsoft_callback; /* of their calls to a generator */

#endif
