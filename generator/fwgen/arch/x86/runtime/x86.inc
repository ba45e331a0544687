/* The code between C's calling conventions and that of the x86 kernels, as two macros.
 *
 * In the kernels, rbx points to the workspace, where scratch and spilled values live, and r15 to
 * the tables. rbp stays the frame pointer. Arguments are in rdi, rsi, rdx, rcx, r8 and r9, a result
 * is in rax, and a routine may overwrite any other register. None keeps anything on the stack.
 */
#ifndef FWRT_X86_INC
#define FWRT_X86_INC

/* FW_MICROSOFT_ABI selects Windows's convention anywhere, so that tests can run it. */
#if defined(_WIN32) || defined(__CYGWIN__) || defined(FW_MICROSOFT_ABI)
#define FWRT_MICROSOFT_ABI 1
#else
#define FWRT_MICROSOFT_ABI 0
#endif

#if FWRT_ASKS_ASSEMBLER
.set FWRT_LABEL(fwrt_too_old), 0
.ifdef .gasversion.
.set FWRT_LABEL(fwrt_too_old), .gasversion. < FWRT_GNU_AS_FOR_ICE_LAKE
.endif

/* Stands in for a function whose instructions the assembler does not know. */
.macro fwrt_absent symbol
	FWRT_ENTRY(\symbol)
	FWRT_SEH(.seh_endprologue)
	ud2
	FWRT_END_ENTRY(\symbol)
.endm
#endif

.macro fwrt_save register
	push \register
	FWRT_CFI(.cfi_adjust_cfa_offset 8)
	FWRT_CFI2(.cfi_rel_offset \register, 0)
	FWRT_SEH(.seh_pushreg \register)
.endm

.macro fwrt_restore register
	pop \register
	FWRT_CFI(.cfi_adjust_cfa_offset -8)
	FWRT_CFI(.cfi_restore \register)
.endm

/* Where the workspace and the tables arrive, if `count` arguments come before them. */
.macro fwrt_take_pointers arguments, count, workspace, tables
	.if \arguments == \count
	mov rbx,\workspace
	mov r15,\tables
	.endif
.endm

.macro fwrt_take_argument arguments, position, to, from
	.if \arguments > \position
	mov \to,\from
	.endif
.endm

/* Clears that many vector registers from the first on, and mask registers from k1 on. */
.macro fwrt_clear_vectors vectors, masks
	.irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	.if \vectors > \n
	vpxor xmm\n,xmm\n,xmm\n
	.endif
	.endr
	.irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	.if \vectors > \n
	vpxorq zmm\n,zmm\n,zmm\n
	.endif
	.endr
	.irp n,1,2,3,4,5,6,7
	.if \masks >= \n
	kxorq k\n,k\n,k\n
	.endif
	.endr
	vzeroupper
.endm

/* Defines the C function `symbol`, which takes the routine's arguments, the workspace and the
 * tables. `vectors` and `masks` count the registers that the routine may change. */
.macro fwrt_call_from_c symbol, routine, arguments, result, vectors, masks
	FWRT_ENTRY(\symbol)
	.byte 0xf3, 0x0f, 0x1e, 0xfa /* endbr64, which older assemblers do not know */
	fwrt_save rbp
	mov rbp,rsp
	.irp register,rbx,r12,r13,r14,r15
	fwrt_save \register
	.endr
#if FWRT_MICROSOFT_ABI
	fwrt_save rsi
	fwrt_save rdi
	sub rsp,168
	FWRT_CFI(.cfi_adjust_cfa_offset 168)
	FWRT_SEH(.seh_stackalloc 168)
	.irp n,6,7,8,9,10,11,12,13,14,15
	.if \vectors > \n
	vmovaps [rsp+16*\n-96],xmm\n
	FWRT_SEH2(.seh_savexmm xmm\n, 16*\n-96)
	.endif
	.endr
	FWRT_SEH(.seh_endprologue)
	fwrt_take_pointers \arguments, 0, rcx, rdx
	fwrt_take_pointers \arguments, 1, rdx, r8
	fwrt_take_pointers \arguments, 2, r8, r9
	fwrt_take_pointers \arguments, 3, r9, [rbp+48]
	fwrt_take_pointers \arguments, 4, [rbp+48], [rbp+56]
	fwrt_take_pointers \arguments, 5, [rbp+56], [rbp+64]
	fwrt_take_pointers \arguments, 6, [rbp+64], [rbp+72]
	fwrt_take_argument \arguments, 0, rdi, rcx
	fwrt_take_argument \arguments, 1, rsi, rdx
	fwrt_take_argument \arguments, 2, rdx, r8
	fwrt_take_argument \arguments, 3, rcx, r9
	fwrt_take_argument \arguments, 4, r8, [rbp+48]
	fwrt_take_argument \arguments, 5, r9, [rbp+56]
#else
	fwrt_take_pointers \arguments, 0, rdi, rsi
	fwrt_take_pointers \arguments, 1, rsi, rdx
	fwrt_take_pointers \arguments, 2, rdx, rcx
	fwrt_take_pointers \arguments, 3, rcx, r8
	fwrt_take_pointers \arguments, 4, r8, r9
	fwrt_take_pointers \arguments, 5, r9, [rbp+16]
	fwrt_take_pointers \arguments, 6, [rbp+16], [rbp+24]
#endif
	call \routine
	/* Leave no secret in a register. */
	.if \result == 0
	xor eax,eax
	.endif
	.irp register,ecx,edx,esi,edi,r8d,r9d,r10d,r11d
	xor \register,\register
	.endr
	fwrt_clear_vectors \vectors, \masks
#if FWRT_MICROSOFT_ABI
	.irp n,6,7,8,9,10,11,12,13,14,15
	.if \vectors > \n
	vmovaps xmm\n,[rsp+16*\n-96]
	.endif
	.endr
	add rsp,168
	FWRT_CFI(.cfi_adjust_cfa_offset -168)
	fwrt_restore rdi
	fwrt_restore rsi
#endif
	.irp register,r15,r14,r13,r12,rbx,rbp
	fwrt_restore \register
	.endr
	ret
	FWRT_END_ENTRY(\symbol)
.endm

/* Defines the routine `symbol`, which asks the fw_rng at rdi for rdx bytes at rsi, and gives its
 * status. Its callers keep nothing in a register. */
.macro fwrt_call_generator symbol, vectors, masks
	FWRT_SUBROUTINE(\symbol)
	FWRT_SEH(.seh_proc \symbol) /* Windows takes any other routine for a leaf */
	fwrt_save rbp
	mov rbp,rsp
	FWRT_CFI(.cfi_def_cfa_register rbp)
	FWRT_SEH2(.seh_setframe rbp, 0)
	FWRT_SEH(.seh_endprologue)
	and rsp,-16
	sub rsp,32
	mov rax,[rdi]
	/* The generator may save any register on its stack, which is not wiped. */
#if FWRT_MICROSOFT_ABI
	mov r8,rdx
	mov rdx,rsi
	mov rcx,[rdi+8]
	xor esi,esi
	xor edi,edi
#else
	mov rdi,[rdi+8]
	xor ecx,ecx
	xor r8d,r8d
#endif
	.irp register,r9d,r10d,r11d,r12d,r13d,r14d
	xor \register,\register
	.endr
	fwrt_clear_vectors \vectors, \masks
	call rax
	mov eax,eax
	mov rsp,rbp
	FWRT_CFI(.cfi_def_cfa_register rsp)
	fwrt_restore rbp
	ret
	FWRT_SEH(.seh_endproc)
	FWRT_END_SUBROUTINE(\symbol)
.endm

#endif
