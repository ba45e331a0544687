/* Asks the system's generator for 600 bytes, under the linker's --wrap for syscall, open and poll.
 * Each letter of the argument answers one call of getrandom, and the last one all the rest. It
 * prints the calls, the status, and how many bytes it filled. */
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "kem.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_open(const char *path, int flags, ...);
int __real_poll(struct pollfd *files, nfds_t count, int timeout);

static const char *answers;

long __wrap_syscall(long number, ...) {
    va_list rest;
    va_start(rest, number);
    void *out = va_arg(rest, void *);
    const size_t size = va_arg(rest, size_t);
    va_end(rest);
    const char answer = *answers;
    answers += answers[1] != 0;
    putchar(number == SYS_getrandom ? answer : '?');
    switch (answer) {
        case 'w': /* whole */
            memset(out, 1, size);
            return (long)size;
        case 's': /* short */
            memset(out, 1, 1);
            return 1;
        case 'i':
            errno = EINTR;
            return -1;
        case 'n':
        case 'x': /* nor are there devices */
            errno = ENOSYS;
            return -1;
        default:
            errno = EIO;
            return -1;
    }
}

int __wrap_open(const char *path, int flags, ...) {
    putchar(strcmp(path, "/dev/urandom") == 0 ? 'U' : 'R');
    if (*answers == 'x') {
        errno = ENOENT;
        return -1;
    }
    return __real_open(path, flags);
}

int __wrap_poll(struct pollfd *files, nfds_t count, int timeout) {
    putchar(timeout < 0 ? 'P' : '?');
    return __real_poll(files, count, timeout);
}
// NOLINTEND(bugprone-reserved-identifier)

int main(int count, char **arguments) {
    enum { SIZE = 600 };
    uint8_t out[SIZE + 8] = {0};
    answers = arguments[count - 1];
    const int status = kem_system_rng()->fill(NULL, out, SIZE);
    int filled = 0;
    for (size_t i = 0; i < sizeof out; i += 8) {
        filled += memcmp(out + i, "\0\0\0\0\0\0\0", 8) != 0 ? 8 : 0;
    }
    printf(" %d %d", status, filled);
    return 0;
}
