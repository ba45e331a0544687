/* What the firmware needs of its board. Here the debugger or emulator supplies it all. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

void board_print(const char *text);
void board_print_number(size_t number);
void board_exit(int status);
void board_fault(void);

/* The fill function of an fw_rng. On a chip, read its true random generator instead. */
int board_random(void *state, uint8_t *out, size_t size);

/* The bytes of the data and of the deepest stack so far. */
size_t board_ram_used(void);

#endif
