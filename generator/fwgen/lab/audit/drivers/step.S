/* uint32_t stepped_call(const value *values, uint32_t (*call)(const value *)) */
#define TRAP_FLAG 0x100

	.text
	.globl stepped_call
	.type stepped_call, @function
stepped_call:
	.cfi_startproc
	pushfq /* restored at the end */
	.cfi_adjust_cfa_offset 8
	pushfq
	orq $TRAP_FLAG, (%rsp)
	popfq
	call *%rsi
	popfq
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits
