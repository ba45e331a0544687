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

/* The kind of property, its size and its bits. The linker keeps the bits that all objects have. */
#if defined(__x86_64__) || defined(__i386__)
#define FWRT_PROPERTY 0xc0000002, 4, 3 /* indirect branch tracking, shadow stack */
#elif defined(__aarch64__)
#define FWRT_PROPERTY 0xc0000000, 4, 7 /* branch targets, signed returns, guarded control stack */
#elif defined(__riscv_landing_pad) && !defined(__riscv_landing_pad_unlabeled)
#define FWRT_PROPERTY 0xc0000000, 4, 6 /* shadow stack, landing pads with signatures */
#elif defined(__riscv_zicfilp) || defined(__riscv_zicfiss) /* older linkers warn of this note */
#define FWRT_PROPERTY 0xc0000000, 4, 3 /* plain landing pads, shadow stack */
#endif

#if defined(FWRT_PROPERTY)
	.section .note.gnu.property, "a"
	.balign __SIZEOF_POINTER__
	.long 4, 8 + __SIZEOF_POINTER__, 5
	.asciz "GNU"
	.long FWRT_PROPERTY
	.balign __SIZEOF_POINTER__
#endif
#endif

/* Likewise for 32-bit Windows's table of safe exception handlers. There are none here. */
#if defined(_WIN32) && defined(__i386__) && defined(__clang__)
	.def @feat.00; .scl 3; .type 0; .endef
	.set @feat.00, 1
#endif

	.text
