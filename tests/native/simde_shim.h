/* Stands in for <immintrin.h>, so that the intrinsics form of every x86 target runs on a CPU
 * that has only AVX2. */
#ifndef FWGEN_TESTS_SIMDE_SHIM_H
#define FWGEN_TESTS_SIMDE_SHIM_H

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/clmul.h>
#include <simde/x86/gfni.h>

#endif
