/* Included before a bundle's kernels, so that memcheck takes what they reveal as public. */
#include <valgrind/memcheck.h>

#define FW_DECLASSIFY(pointer, size) VALGRIND_MAKE_MEM_DEFINED(pointer, size)
