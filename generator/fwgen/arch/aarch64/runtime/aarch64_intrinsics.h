/* Declares the intrinsics of every AArch64 target, whatever the flags of the file that uses them.
 */
#ifndef FWRT_AARCH64_INTRINSICS_H
#define FWRT_AARCH64_INTRINSICS_H

/* Clang before 16, which is Apple's 15, leaves out those that the flags do not enable. */
#if defined(__clang__) && __clang_major__ < 16
#pragma push_macro("__ARM_FEATURE_CRYPTO")
#pragma push_macro("__ARM_FEATURE_AES")
#pragma push_macro("__ARM_FEATURE_SHA3")
#define __ARM_FEATURE_CRYPTO 1
#define __ARM_FEATURE_AES 1
#define __ARM_FEATURE_SHA3 1
#include <arm_neon.h>
#pragma pop_macro("__ARM_FEATURE_CRYPTO")
#pragma pop_macro("__ARM_FEATURE_AES")
#pragma pop_macro("__ARM_FEATURE_SHA3")
#else
#include <arm_neon.h>
#endif

#endif
