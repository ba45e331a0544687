/* Clears the registers in which a kernel that is compiled from C leaves secrets. Other code would
 * save them on its stack, as a signal, a dynamic linker or a random generator does.
 */
#ifndef FWRT_REGISTERS_H
#define FWRT_REGISTERS_H

#include <stddef.h>
#include <stdint.h>

#include "platform.h"

#if defined(__GNUC__) || defined(__clang__)

#define FWRT_ZEROING __attribute__((always_inline)) static inline void
#define FWRT_FOR_EACH(values, instruction) ".irp i," values "\n" instruction "\n.endr\n"
#define FWRT_0_TO_7 "0,1,2,3,4,5,6,7"
#define FWRT_8_TO_15 "8,9,10,11,12,13,14,15"
#define FWRT_0_TO_15 FWRT_0_TO_7 "," FWRT_8_TO_15
#define FWRT_16_TO_31 "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define FWRT_0_TO_31 FWRT_0_TO_15 "," FWRT_16_TO_31

/* Each architecture has a function for its vector and floating-point registers, which names as
 * changed only those that a caller keeps, and one for all the general ones but the frame pointer.
 * `size` is that of the target's vectors, in bytes; the compiler's flags may allow larger ones.
 */
/* clang-format off */
#if (defined(__x86_64__) && !defined(__arm64ec__)) || defined(__i386__)

FWRT_ZEROING fwrt_zero_vectors(int size) {
#if defined(__AVX512F__)
    const int allowed = 64;
#elif defined(__AVX__)
    const int allowed = 32;
#else
    const int allowed = 16;
#endif
#if defined(FW_INTRINSICS_HEADER)
    size = allowed;
#endif
#if FWRT_ASSEMBLES_ICE_LAKE || defined(__AVX512F__)
    if (size == 64 || allowed == 64) {
        __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_7, "kxorw {%%|}k\\i, {%%|}k\\i, {%%|}k\\i") : :);
#if defined(__x86_64__)
        __asm__ volatile(FWRT_FOR_EACH(FWRT_16_TO_31,
                                       "vpxord {%%|}zmm\\i, {%%|}zmm\\i, {%%|}zmm\\i") : :);
#endif
    }
#endif
    if (size > 16 || allowed > 16) {
        __asm__ volatile("vzeroupper");
    }
#if defined(__SSE__) && defined(__x86_64__)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_15, "xorps {%%|}xmm\\i, {%%|}xmm\\i") : : :
                     "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
                     "xmm15");
#elif defined(__SSE__)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_7, "xorps {%%|}xmm\\i, {%%|}xmm\\i") : :);
#endif
}

FWRT_ZEROING fwrt_zero_words(void) {
#if defined(__APX_F__)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_16_TO_31, "xor {%%|}r\\i, {%%|}r\\i") : : :
                     "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26",
                     "r27", "r28", "r29", "r30", "r31", "cc");
#endif
    __asm__ volatile(FWRT_FOR_EACH("ax,bx,cx,dx,si,di", "xor {%%|}e\\i, {%%|}e\\i") : : :
                     "eax", "ebx", "ecx", "edx", "esi", "edi", "cc");
#if defined(__x86_64__)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_8_TO_15, "xor {%%|}r\\i, {%%|}r\\i") : : :
                     "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "cc");
#endif
}

#elif defined(__aarch64__)

FWRT_ZEROING fwrt_zero_vectors(int size) {
    (void)size;
#if defined(__ARM_FEATURE_SVE)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_15, "pfalse p\\i\\().b") : :);
#endif
#if defined(__ARM_NEON)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_31, "fmov d\\i, xzr") : : :
                     "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15");
#endif
}

/* x18 may be the platform's, or be reserved by a flag, which only the compiler knows. */
#if defined(__has_attribute)
#if __has_attribute(zero_call_used_regs)
#define FWRT_COMPILER_ZEROES
#endif
#endif
#if defined(__has_feature)
#if __has_feature(shadow_call_stack)
#define FWRT_SHADOW_STACK
#endif
#endif

#if defined(FWRT_COMPILER_ZEROES)
__attribute__((zero_call_used_regs("all-gpr"))) static FWRT_OWN_FRAME void fwrt_zero_x18(void) {
    __asm__ volatile("");
}
#else
FWRT_ZEROING fwrt_zero_x18(void) {
#if defined(__linux__) && !defined(__ANDROID__) && !defined(__OHOS__) && !defined(__KERNEL__) && \
    !defined(FWRT_SHADOW_STACK)
    __asm__ volatile("mov x18, xzr" : : : "x18");
#endif
}
#endif

FWRT_ZEROING fwrt_zero_words(void) {
    fwrt_zero_x18();
    __asm__ volatile("cmp xzr, xzr\n"
                     FWRT_FOR_EACH(FWRT_0_TO_15 ",16,17,19,20,21,22,23,24,25,26,27,28",
                                   "mov x\\i, xzr") : : :
                     "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                     "x12", "x13", "x14", "x15", "x16", "x17", "x19", "x20", "x21", "x22", "x23",
                     "x24", "x25", "x26", "x27", "x28", "cc");
}

#elif defined(__arm__)

FWRT_ZEROING fwrt_zero_vectors(int size) {
    (void)size;
#if defined(__ARM_NEON)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_16_TO_31, "vmov d\\i, %0, %0") : : "r"(0));
#endif
#if (defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)) && (!defined(__thumb__) || defined(__thumb2__))
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_15, "vmov d\\i, %0, %0") : : "r"(0) :
                     "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15");
#endif
}

/* Outside Linux, r9 to r11 may be the platform's. The frame pointer is r7 in Thumb, or else r11. */
FWRT_ZEROING fwrt_zero_words(void) {
#if defined(__linux__) && !defined(__FDPIC__) && !defined(__KERNEL__) && defined(__thumb__)
    __asm__ volatile(FWRT_FOR_EACH("9,10,11", "mov r\\i, %0") : : "l"(0) : "r9", "r10", "r11");
#elif defined(__linux__) && !defined(__FDPIC__) && !defined(__KERNEL__)
    __asm__ volatile(FWRT_FOR_EACH("7,9,10", "mov r\\i, %0") : : "r"(0) : "r7", "r9", "r10");
#endif
    __asm__ volatile(FWRT_FOR_EACH("0,1,2,3,4,5,6", "movs r\\i, #0")
                     "mov r8, r0\n mov r12, r0\n cmp r0, r0" : : :
                     "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r8", "r12", "cc");
}

#elif defined(__riscv)

FWRT_ZEROING fwrt_zero_vectors(int size) {
    (void)size;
#if defined(__riscv_vector)
    __asm__ volatile("vsetvli t0, zero, e8, m8, ta, ma\n"
                     FWRT_FOR_EACH("0,8,16,24", "vmv.v.i v\\i, 0") : : : "t0");
#endif
#if defined(__riscv_flen)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_31, "fmv.w.x f\\i, zero") : : :
                     "f8", "f9", "f18", "f19", "f20", "f21", "f22", "f23", "f24", "f25", "f26",
                     "f27");
#endif
}

FWRT_ZEROING fwrt_zero_words(void) {
#if !defined(__riscv_32e) && !defined(__riscv_64e)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_16_TO_31, "li x\\i, 0") : : :
                     "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
                     "x27", "x28", "x29", "x30", "x31");
#endif
    __asm__ volatile(FWRT_FOR_EACH("5,6,7,9,10,11,12,13,14,15", "li x\\i, 0") : : :
                     "x5", "x6", "x7", "x9", "x10", "x11", "x12", "x13", "x14", "x15");
}

#elif defined(__s390x__)

/* All are named, since GCC saves general registers in any of them. */
#define FWRT_FLOATS "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", \
                    "f12", "f13", "f14", "f15"

FWRT_ZEROING fwrt_zero_vectors(int size) {
    (void)size;
#if defined(__VX__)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_31, "vzero %%v\\i") : : : FWRT_FLOATS);
#elif !defined(_SOFT_FLOAT) && !defined(__KERNEL__)
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_15, "lzdr %%f\\i") : : : FWRT_FLOATS);
#endif
}

/* r11 may be the frame pointer, and r12 the address of the offset table. */
FWRT_ZEROING fwrt_zero_words(void) {
    __asm__ volatile(FWRT_FOR_EACH(FWRT_0_TO_7 ",8,9,10,13", "xgr %%r\\i, %%r\\i") : : :
                     "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r13",
                     "cc");
}

#else
#undef FWRT_ZEROING
#endif
/* clang-format on */
#endif

#if defined(FWRT_ZEROING)
/* The compiler saves and restores what the caller keeps. So it does with the frame pointer's
 * register, which may hold data, once the frame's address is asked for.
 */
FWRT_ZEROING fwrt_zero_registers(int vector_size) {
    void *volatile frame = __builtin_frame_address(0);
    (void)frame;
    fwrt_zero_vectors(vector_size);
    fwrt_zero_words();
}
#else
static inline void fwrt_zero_registers(int vector_size) {
    (void)vector_size;
}
#endif

static FWRT_OWN_FRAME void fwrt_zero_and_return(int vector_size) {
    fwrt_zero_registers(vector_size);
}

/* Through a pointer, so that the caller keeps nothing in a register that a call may change. */
static inline void fwrt_clear_registers(int vector_size) {
    void (*volatile unknown)(int) = fwrt_zero_and_return;
    unknown(vector_size);
}

/* Calls a generator, which sees none of a kernel's registers: they wait in this frame. */
static FWRT_OWN_FRAME int fwrt_fill(int (*volatile fill)(void *, uint8_t *, size_t),
                                    void *volatile state, uint8_t *volatile out,
                                    volatile size_t size, int vector_size) {
    fwrt_zero_registers(vector_size);
    volatile int status = fill(state, out, size); /* a tail call would restore them first */
    return status;
}

#endif
