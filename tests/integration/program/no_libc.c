/* As much of a C library as exchange.c needs, for processors that have none at hand. */
#include <stdarg.h>
#include <stddef.h>

#if defined(__mips__)
#define REGISTERS(F) F(call, "$2", number) F(a, "$4", first) F(b, "$5", second) F(c, "$6", third)
#define TRAP "syscall"
enum { WRITE = 4004, EXIT = 4001 };
#elif defined(__powerpc64__)
#define REGISTERS(F) F(call, "r0", number) F(a, "r3", first) F(b, "r4", second) F(c, "r5", third)
#define TRAP "sc"
enum { WRITE = 4, EXIT = 1 };
#elif defined(__loongarch__)
#define REGISTERS(F) F(call, "a7", number) F(a, "a0", first) F(b, "a1", second) F(c, "a2", third)
#define TRAP "syscall 0"
enum { WRITE = 64, EXIT = 93 };
#else
#define REGISTERS(F) \
    F(call, "rax", number) F(a, "rdi", first) F(b, "rsi", second) F(c, "rdx", third)
#define TRAP "syscall"
enum { WRITE = 1, EXIT = 60 };
#endif
#define PIN(name, place, value) register long(name) __asm__(place) = (value);

/* Linux changes only registers that any function may. */
__attribute__((noinline)) static void ask_linux(long number, long first, long second, long third) {
    REGISTERS(PIN)
    __asm__ volatile(TRAP : "+r"(call), "+r"(a), "+r"(b), "+r"(c) : : "memory");
}

static void put(const char *character) {
    ask_linux(WRITE, 1, (long)character, 1);
}

/* Knows %s and %02x. */
int printf(const char *format, ...) {
    static const char digits[] = "0123456789abcdef";
    va_list rest;
    va_start(rest, format);
    for (; *format; format++) {
        if (*format != '%') {
            put(format);
        } else if (*++format == 's') {
            for (const char *text = va_arg(rest, const char *); *text; text++) {
                put(text);
            }
        } else {
            const unsigned byte = va_arg(rest, unsigned);
            put(&digits[byte >> 4]);
            put(&digits[byte & 15]);
            format += 2;
        }
    }
    va_end(rest);
    return 0;
}

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        ((char *)to)[i] = ((const char *)from)[i];
    }
    return to;
}

void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) {
        ((char *)to)[i] = (char)byte;
    }
    return to;
}

int main(int count, char **names);

void start(void) {
    static char *names[] = {"exchange", "portable"};
    ask_linux(EXIT, main(2, names), 0, 0);
}
