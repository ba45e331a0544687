/* The vector table, the way from reset to main, and the semihosting call. */
	.syntax unified
	.thumb

	.section .vectors, "a"
	.word stack_top, reset
	.rept 14
	.word board_fault
	.endr

	.text
	.globl reset
	.type reset, %function
reset:
	ldr r4, =data_start
	ldr r5, =data_end
	mov r0, r4
	ldr r1, =data_image
	sub r2, r5, r4
	bl memcpy
	mov r0, r5
	movs r1, #0
	ldr r2, =bss_end
	sub r2, r2, r5
	bl memset
	bl main
	b board_exit

	.globl semihost
	.type semihost, %function
semihost:
	bkpt #0xab
	bx lr
