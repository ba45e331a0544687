/* The code between C's calling convention and that of the AArch64 kernels, as macros.
 *
 * In the kernels, x19 points to the workspace, where scratch and spilled values live, and x20 to
 * the tables. Arguments are in x0 to x5, and a result is in x0. A routine may overwrite any other
 * register but the platform's x18 and the frame pointer. Only frame records go on the stack.
 * Apple's assembler takes a semicolon for a comment, so each statement here has a line.
 */
#ifndef FWRT_AARCH64_INC
#define FWRT_AARCH64_INC

/* Return addresses are signed by hints, which older processors ignore. ELF objects always claim
 * it. Elsewhere the system has chosen the B key, and its unwinder must expect a signature. */
#if defined(__ELF__)
#define FWRT_SIGN hint 25 /* paciasp */
#define FWRT_AUTHENTICATE hint 29 /* autiasp */
#elif defined(__arm64e__) || (defined(_WIN32) && defined(__ARM_FEATURE_PAC_DEFAULT) && __clang_major__ >= 16)
#define FWRT_SIGN hint 27 /* pacibsp */
#define FWRT_AUTHENTICATE hint 31 /* autibsp */
#endif

/* Tells the unwinder of either step. Every GNU assembler has this older name for it. */
#if defined(__clang__)
#define FWRT_TOGGLE_SIGNED .cfi_negate_ra_state
#else
#define FWRT_TOGGLE_SIGNED .cfi_window_save
#endif

.macro fwrt_routine symbol
#if defined(__ELF__)
	.type \symbol, %function
#endif
	.p2align 4
\symbol:
	FWRT_CFI(.cfi_startproc)
.endm

.macro fwrt_end symbol
	FWRT_CFI(.cfi_endproc)
#if defined(__ELF__)
	.size \symbol, . - \symbol
#endif
.endm

#if defined(FWRT_GNU_AS_FOR_SHA3)
.set FWRT_LABEL(fwrt_lacks_sha3), 0
.ifdef .gasversion.
.set FWRT_LABEL(fwrt_lacks_sha3), .gasversion. < FWRT_GNU_AS_FOR_SHA3
.endif

/* Stands in for a function whose instructions the assembler does not know. */
.macro fwrt_absent_entry symbol
	.globl \symbol
#if defined(__ELF__)
	.hidden \symbol
#endif
	fwrt_routine \symbol
	brk #0
	fwrt_end \symbol
.endm
#endif

/* to = from + bytes, for up to 16 MiB either way. */
.macro fwrt_offset to, from, bytes
	.if (\bytes) < 0
	fwrt_in_two_steps sub, \to, \from, (0-(\bytes))
	.else
	fwrt_in_two_steps add, \to, \from, (\bytes)
	.endif
.endm

.macro fwrt_in_two_steps verb, to, from, bytes
	.if \bytes < 4096
	\verb \to,\from,#\bytes
	.else
	\verb \to,\from,#(\bytes>>12),lsl #12
	.if \bytes & 4095
	\verb \to,\to,#(\bytes&4095)
	.endif
	.endif
.endm

.macro fwrt_sign
#if defined(FWRT_SIGN)
#if defined(__arm64e__)
	.cfi_b_key_frame
#endif
	FWRT_SIGN
	FWRT_CFI(FWRT_TOGGLE_SIGNED)
	FWRT_SEH(.seh_pac_sign_lr)
#endif
.endm

/* Makes a frame of `size` bytes, with the frame record at its bottom. */
.macro fwrt_open_frame size
	fwrt_sign
	stp x29,x30,[sp,#-\size]!
	FWRT_CFI(.cfi_def_cfa_offset \size)
	FWRT_CFI2(.cfi_offset x29, -\size)
	FWRT_CFI2(.cfi_offset x30, 8-\size)
	FWRT_SEH(.seh_save_fplr_x \size)
.endm

.macro fwrt_link_frame
	mov x29,sp
	FWRT_SEH(.seh_set_fp)
	FWRT_SEH(.seh_endprologue)
.endm

.macro fwrt_close_frame size
	ldp x29,x30,[sp],#\size
	FWRT_CFI(.cfi_def_cfa_offset 0)
	FWRT_CFI(.cfi_restore x29)
	FWRT_CFI(.cfi_restore x30)
	FWRT_SEH(.seh_save_fplr_x \size)
#if defined(FWRT_SIGN)
	FWRT_AUTHENTICATE
	FWRT_CFI(FWRT_TOGGLE_SIGNED)
	FWRT_SEH(.seh_pac_sign_lr)
#endif
	FWRT_SEH(.seh_endepilogue)
	ret
	FWRT_SEH(.seh_endproc)
.endm

/* A routine that calls no other needs no frame, and on Windows no unwind data. */
.macro fwrt_enter symbol
	FWRT_SEH(.seh_proc \symbol)
	fwrt_open_frame 16
	fwrt_link_frame
.endm

.macro fwrt_leave
	FWRT_SEH(.seh_startepilogue)
	fwrt_close_frame 16
.endm

/* `unwind` is Windows's directive for such a pair. */
.macro fwrt_save first, second, at, unwind=.seh_save_regp
	stp \first,\second,[sp,#\at]
	FWRT_CFI2(.cfi_rel_offset \first, \at)
	FWRT_CFI2(.cfi_rel_offset \second, \at+8)
	FWRT_SEH2(\unwind \first, \at)
.endm

.macro fwrt_restore first, second, at, unwind=.seh_save_regp
	ldp \first,\second,[sp,#\at]
	FWRT_CFI(.cfi_restore \first)
	FWRT_CFI(.cfi_restore \second)
	FWRT_SEH2(\unwind \first, \at)
.endm

/* What C keeps. Of v8 to v15 that is the low half, and to load it clears the rest. */
.macro fwrt_each_kept action, vectors
	\action x19, x20, 16
	\action x21, x22, 32
	\action x23, x24, 48
	\action x25, x26, 64
	\action x27, x28, 80
	.if \vectors > 8
	\action d8, d9, 96, .seh_save_fregp
	\action d10, d11, 112, .seh_save_fregp
	\action d12, d13, 128, .seh_save_fregp
	\action d14, d15, 144, .seh_save_fregp
	.endif
.endm

/* Clears x3 to x17, and that many vector registers from the first on. */
.macro fwrt_clear vectors
	.irp n,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17
	mov x\n,#0
	.endr
	.irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	.if \vectors > \n
	movi d\n,#0 /* and so its high half */
	.endif
	.endr
.endm

/* Where the workspace and the tables arrive, if `count` arguments come before them. */
.macro fwrt_take_pointers arguments, count, workspace, tables
	.if \arguments == \count
	mov x19,\workspace
	mov x20,\tables
	.endif
.endm

/* Defines the C function `symbol`, which takes the routine's arguments, the workspace and the
 * tables. `vectors` counts the registers that the routine may change. The frame is far smaller than
 * a page, and the caller has made sure of the stack. */
.macro fwrt_call_from_c symbol, routine, arguments, result, vectors
	.globl \symbol
#if defined(__APPLE__)
	.private_extern \symbol
#elif defined(__ELF__)
	.hidden \symbol
#else
	.def \symbol
	.scl 2
	.type 32
	.endef
#endif
	fwrt_routine \symbol
	FWRT_SEH(.seh_proc \symbol)
	hint 34 /* bti c */
	FWRT_SEH(.seh_nop)
	fwrt_open_frame 160
	fwrt_each_kept fwrt_save, \vectors
	fwrt_link_frame
	fwrt_take_pointers \arguments, 0, x0, x1
	fwrt_take_pointers \arguments, 1, x1, x2
	fwrt_take_pointers \arguments, 2, x2, x3
	fwrt_take_pointers \arguments, 3, x3, x4
	fwrt_take_pointers \arguments, 4, x4, x5
	fwrt_take_pointers \arguments, 5, x5, x6
	fwrt_take_pointers \arguments, 6, x6, x7
	bl \routine
	/* Leave no secret in a register. */
	.if \result == 0
	mov x0,#0
	.endif
	mov x1,#0
	mov x2,#0
	fwrt_clear \vectors
	FWRT_SEH(.seh_startepilogue)
	fwrt_each_kept fwrt_restore, \vectors
	fwrt_close_frame 160
	fwrt_end \symbol
.endm

/* Defines the routine `symbol`, which asks the fw_rng at x0 for x2 bytes at x1, and gives its
 * status. Its callers keep nothing in a register. */
.macro fwrt_call_generator symbol, vectors
	fwrt_routine \symbol
	fwrt_enter \symbol
	/* The generator may save any register on its stack, which is not wiped. */
	fwrt_clear \vectors
	.irp n,21,22,23,24,25,26,27,28
	mov x\n,#0
	.endr
	ldp x16,x0,[x0]
#if defined(__arm64e__)
	.inst 0xd63f0a1f /* blraaz x16 */
#else
	blr x16
#endif
	mov w0,w0
	fwrt_leave
	fwrt_end \symbol
.endm

#endif
