#include "board.h"

enum { SYS_OPEN = 0x01, SYS_WRITE0 = 0x04, SYS_READ = 0x06, SYS_EXIT_EXTENDED = 0x20 };
enum { READ_BINARY = 1, APPLICATION_EXIT = 0x20026 };

/* From startup.S and memory.ld. */
intptr_t semihost(int operation, const void *arguments);
extern const uint8_t stack_bottom[];
extern const uint8_t bss_end[];

void board_print(const char *text) {
    semihost(SYS_WRITE0, text);
}

void board_print_number(size_t number) {
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number != 0);
    board_print(first);
}

void board_exit(int status) {
    const intptr_t arguments[] = {APPLICATION_EXIT, status};
    semihost(SYS_EXIT_EXTENDED, arguments);
}

void board_fault(void) {
    board_print("fault\n");
    board_exit(2);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the host writes to out */
int board_random(void *state, uint8_t *out, size_t size) {
    static const char path[] = "/dev/urandom";
    static intptr_t file = -1;
    (void)state;
    if (file == -1) {
        const intptr_t opening[] = {(intptr_t)path, READ_BINARY, sizeof path - 1};
        file = semihost(SYS_OPEN, opening);
    }
    const intptr_t reading[] = {file, (intptr_t)out, (intptr_t)size};
    return file == -1 || semihost(SYS_READ, reading) != 0;
}

/* The emulator's RAM starts as zeros. */
size_t board_ram_used(void) {
    const uint8_t *deepest = stack_bottom;
    while (*deepest == 0) {
        deepest++;
    }
    return (uintptr_t)bss_end - (uintptr_t)deepest;
}
