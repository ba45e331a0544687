// The CMake option FWGEN_LONG_TESTS.
#ifndef FWGEN_REFERENCE_LONG_TESTS_H
#define FWGEN_REFERENCE_LONG_TESTS_H

#ifdef FWGEN_LONG_TESTS
constexpr bool kLongTests = true;
#else
constexpr bool kLongTests = false;
#endif

#endif
