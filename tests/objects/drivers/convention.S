/* probed_call and probed_fill: see convention.c. */
#define VECTOR(n) probed_machine + 64 * n(%rip)
#define MASK(n) probed_machine + 2048 + 8 * n(%rip)
#define WORD(n) probed_machine + 2112 + 8 * n(%rip)
#define STACK(n) probed_machine + 2240 + 8 * n(%rip)
#define FLAGS probed_machine + 2368(%rip)
#define BELOW_8 0, 1, 2, 3, 4, 5, 6, 7
#define BELOW_16 BELOW_8, 8, 9, 10, 11, 12, 13, 14, 15
#define BELOW_32 BELOW_16, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define FRAME (8 * 16 + 8)

	.macro load instruction, register, place:vararg
	\instruction \place, \register
	.endm

	.macro store instruction, register, place:vararg
	\instruction \register, \place
	.endm

	.macro move_registers direction
	.set number, 0
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	.ifnc \name, rsp
	\direction mov, %\name, WORD(number)
	.endif
	.set number, number + 1
	.endr
	move_vectors \direction
	.endm

	.macro move_vectors direction
	.irp n, BELOW_16
	\direction vmovdqu, %ymm\n, VECTOR(\n)
	.endr
	cmpl $0, has_avx512(%rip)
	je 1f
	.irp n, BELOW_32
	\direction vmovdqu64, %zmm\n, VECTOR(\n)
	.endr
	.irp n, BELOW_8
	\direction kmovq, %k\n, MASK(\n)
	.endr
1:
	.endm

	.lcomm address, 8
	.lcomm stack_pointer, 8
	.lcomm has_avx512, 4

	.text
	.globl probed_call
probed_call:
	.irp name, rbx, rbp, r12, r13, r14, r15
	push %\name
	.endr
	sub $FRAME, %rsp
	mov %rdi, address(%rip)
	mov %esi, has_avx512(%rip)
	mov %rsp, stack_pointer(%rip)
	.irp n, BELOW_16
	mov STACK(\n), %rax
	mov %rax, 8 * \n(%rsp)
	.endr
	move_registers load

	call *address(%rip)

	move_registers store
	sub stack_pointer(%rip), %rsp
	mov %rsp, WORD(4)
	mov stack_pointer(%rip), %rsp
	.irp n, BELOW_16
	mov 8 * \n(%rsp), %rax
	mov %rax, STACK(\n)
	.endr
	pushfq
	popq FLAGS
	cld
	vzeroupper
	add $FRAME, %rsp
	.irp name, r15, r14, r13, r12, rbp, rbx
	pop %\name
	.endr
	ret

	.globl probed_fill
probed_fill:
	lea 8(%rsp), %eax
	and $15, %eax
	or %eax, fill_was_misaligned(%rip)
	cmpl $0, microsoft_callback(%rip)
	je 2f
	mov %rcx, %rdi
	mov %rdx, %rsi
	mov %r8, %rdx
	.irp n, 1, 2, 3, 4
	movq $-1, 8 * \n(%rsp)
	.endr
2:
	push %rax
	call read_stream
	pop %rcx
	bts $63, %rax /* the status is only an int */
	.irp name, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	mov $-1, %\name
	.endr
	move_vectors load
	ret

	.section .note.GNU-stack, "", @progbits
