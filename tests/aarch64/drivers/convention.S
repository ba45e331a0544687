/* uint32_t call_with_marks(call, values, after): calls with a mark in each register that the callee
 * must keep, and stores x0 to x29 and then v0 to v31 as it left them. */
	.text
	.globl call_with_marks
call_with_marks:
	stp x29, x30, [sp, -176]!
	stp x19, x20, [sp, 16]
	stp x21, x22, [sp, 32]
	stp x23, x24, [sp, 48]
	stp x25, x26, [sp, 64]
	stp x27, x28, [sp, 80]
	stp d8, d9, [sp, 96]
	stp d10, d11, [sp, 112]
	stp d12, d13, [sp, 128]
	stp d14, d15, [sp, 144]
	str x2, [sp, 160]
	.irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	movi d\n, 0
	.endr
	.irp n,8,9,10,11,12,13,14,15
	mov x2, \n
	fmov d\n, x2
	.endr
	.irp n,18,19,20,21,22,23,24,25,26,27,28,29
	mov x\n, \n
	.endr
	mov x2, x0
	mov x0, x1
	blr x2
	ldr x30, [sp, 160]
	.irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29
	str x\n, [x30, 8*\n]
	.endr
	.irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	str q\n, [x30, 240+16*\n]
	.endr
	ldp x19, x20, [sp, 16]
	ldp x21, x22, [sp, 32]
	ldp x23, x24, [sp, 48]
	ldp x25, x26, [sp, 64]
	ldp x27, x28, [sp, 80]
	ldp d8, d9, [sp, 96]
	ldp d10, d11, [sp, 112]
	ldp d12, d13, [sp, 128]
	ldp d14, d15, [sp, 144]
	ldp x29, x30, [sp], 176
	ret

	.section .note.GNU-stack, "", %progbits
