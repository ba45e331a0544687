/* Random bytes from the operating system, by what each one offers in all its versions. Functions
 * are declared here, since a host's -std= or feature macros may hide the system's declarations.
 */
#ifndef FWRT_SYSTEM_RANDOM_H
#define FWRT_SYSTEM_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* glibc has getentropy from 2.25. Other C libraries for Linux do not tell their version. */
#if defined(__linux__) && !defined(__ANDROID__) && __STDC_HOSTED__
#include <errno.h>
#if !defined(__GLIBC__) || (__GLIBC__ == 2 && __GLIBC_MINOR__ < 25)
#define FWRT_ASKS_LINUX
#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif
#endif

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
#endif

#if defined(_WIN32)

/* This is RtlGenRandom. MinGW links its library unasked. */
#if defined(_MSC_VER)
#pragma comment(lib, "advapi32.lib")
#endif
unsigned char __stdcall SystemFunction036(void *out, unsigned long size);

static inline int fwrt_system_random_piece(uint8_t *out, size_t size) {
    return !SystemFunction036(out, (unsigned long)size);
}

#elif defined(__APPLE__)

/* In libSystem. Only macOS has a public getentropy. */
int32_t CCRandomGenerateBytes(void *out, size_t size);

static inline int fwrt_system_random_piece(uint8_t *out, size_t size) {
    return CCRandomGenerateBytes(out, size);
}

#elif defined(__ANDROID__) || defined(__FreeBSD__) || defined(__NetBSD__) || \
    defined(__OpenBSD__) || defined(__DragonFly__) || defined(__sun)

/* It cannot fail. getentropy came only with Android's level 28, FreeBSD 12 and NetBSD 10. */
void arc4random_buf(void *out, size_t size);

static inline int fwrt_system_random_piece(uint8_t *out, size_t size) {
    arc4random_buf(out, size);
    return 0;
}

#elif defined(FWRT_ASKS_LINUX)

long syscall(long number, ...);

static inline int fwrt_open_device(const char *path) {
#if defined(O_CLOEXEC)
    return open(path, O_RDONLY | O_CLOEXEC);
#else
    return open(path, O_RDONLY);
#endif
}

static inline void fwrt_close_device(int device) {
    const int error = errno;
    close(device);
    errno = error;
}

/* /dev/urandom answers even before it is seeded, but /dev/random becomes readable only after. */
static inline long fwrt_read_device(uint8_t *out, size_t size) {
    struct pollfd seeded = {fwrt_open_device("/dev/random"), POLLIN, 0};
    if (seeded.fd < 0) {
        return -1;
    }
    const int ready = poll(&seeded, 1, -1);
    fwrt_close_device(seeded.fd);
    const int device = ready == 1 ? fwrt_open_device("/dev/urandom") : -1;
    if (device < 0) {
        return -1;
    }
    const long count = read(device, out, size);
    fwrt_close_device(device);
    return count;
}

/* Linux has getrandom from 3.17. */
static inline long fwrt_read_random(uint8_t *out, size_t size) {
#if defined(SYS_getrandom)
    const long count = syscall(SYS_getrandom, out, size, 0);
    if (count >= 0 || errno != ENOSYS) {
        return count;
    }
#endif
    return fwrt_read_device(out, size);
}

static inline int fwrt_system_random_piece(uint8_t *out, size_t size) {
    for (size_t done = 0; done < size;) {
        const long count = fwrt_read_random(out + done, size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            return -1;
        }
    }
    return 0;
}

#else

int getentropy(void *out, size_t size);

static inline int fwrt_system_random_piece(uint8_t *out, size_t size) {
    return getentropy(out, size);
}

#endif

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

/* Returns 0 when out is filled. */
static inline int fwrt_system_random(uint8_t *out, size_t size) {
    const size_t most = 256; /* getentropy's limit */
    for (size_t done = 0; done < size; done += most) {
        if (fwrt_system_random_piece(out + done, size - done < most ? size - done : most) != 0) {
            return -1;
        }
    }
    return 0;
}

#endif
