/* Lets one assembly file serve ELF, Mach-O and COFF. Included once by each .S file.
 * No macro is variadic, since GCC's -pedantic refuses those in assembly. */

/* How a C function is spelled, and a label that is not to become a symbol. */
#if defined(__APPLE__)
#define FWRT_SYMBOL(name) _##name
#define FWRT_LABEL(name) L##name
#else
#define FWRT_SYMBOL(name) name
#define FWRT_LABEL(name) .L##name
#endif

#if defined(_WIN32) || defined(__CYGWIN__)

#define FWRT_CFI(directive)
#define FWRT_CFI2(directive, operand)
#define FWRT_SEH(directive) directive
#define FWRT_SEH2(directive, operand) directive, operand
#define FWRT_SUBROUTINE(name) .p2align 4; name:
#define FWRT_END_SUBROUTINE(name)
#define FWRT_ENTRY(name) .globl name; .def name; .scl 2; .type 32; .endef; .p2align 4; name: ; .seh_proc name
#define FWRT_END_ENTRY(name) .seh_endproc

#else

#define FWRT_CFI(directive) directive
#define FWRT_CFI2(directive, operand) directive, operand
#define FWRT_SEH(directive)
#define FWRT_SEH2(directive, operand)

#if defined(__APPLE__)
#define FWRT_SUBROUTINE(name) .p2align 4; name: ; .cfi_startproc
#define FWRT_END_SUBROUTINE(name) .cfi_endproc
#define FWRT_ENTRY(name) .globl name; .private_extern name; FWRT_SUBROUTINE(name)
#else
#define FWRT_SUBROUTINE(name) .type name, @function; .p2align 4; name: ; .cfi_startproc
#define FWRT_END_SUBROUTINE(name) .cfi_endproc; .size name, . - name
#define FWRT_ENTRY(name) .globl name; .hidden name; FWRT_SUBROUTINE(name)
#endif
#define FWRT_END_ENTRY(name) FWRT_END_SUBROUTINE(name)

#endif

/* One ELF object without these notes, even an empty one, would give the whole program an
 * executable stack, or turn off its protection of branches. Bare-metal Arm libraries have none,
 * and the linker warns of a mixture. */
#if defined(__ELF__) && !(defined(__arm__) && !defined(__unix__))
	.section .note.GNU-stack, "", %progbits

#if defined(__x86_64__) || defined(__i386__)
#define FWRT_PROPERTY 0xc0000002 /* x86: indirect branch tracking, and shadow stack */
#elif defined(__aarch64__)
#define FWRT_PROPERTY 0xc0000000 /* AArch64: branch targets, and pointer authentication */
#endif

#if defined(FWRT_PROPERTY)
	.section .note.gnu.property, "a"
	.balign __SIZEOF_POINTER__
	.long 4, 8 + __SIZEOF_POINTER__, 5
	.asciz "GNU"
	.long FWRT_PROPERTY, 4, 3
	.balign __SIZEOF_POINTER__
#endif
#endif

	.text
