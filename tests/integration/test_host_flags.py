"""A bundle gives the same secrets under the flags that a host sets for all its files."""

import re

import pytest
from objects.cpu import TARGETS
from objects.marks import sampled
from objects.tools import MINGW, run

from fwgen.lab.audit.programs import ToolError
from fwgen.lab.audit.selection import COMPILERS
from integration.exchange import assert_exchanges_on, by_hand, runnable, toy_kem

WARNINGS = (
    "-Werror -pedantic-errors -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wundef "
    "-Wcast-qual -Wcast-align -Wwrite-strings -Wmissing-prototypes -Wmissing-declarations "
    "-Wstrict-prototypes -Wold-style-definition -Wredundant-decls -Wnested-externs -Wvla "
    "-Wswitch-default -Wswitch-enum -Wimplicit-fallthrough -Wpointer-arith -Wbad-function-cast "
    "-Wnull-dereference -Wformat=2 -Wdouble-promotion -Wunreachable-code"
)
GCC_WARNINGS = "-Wlogical-op -Wduplicated-cond -Wduplicated-branches -Wjump-misses-init"
CLANG_WARNINGS = "-Wcomma -Wextra-semi-stmt -Wmissing-variable-declarations -Wdocumentation"
# Flags that go together are tried together.
GROUPS = {
    "old and strict": f"-std=c99 {WARNINGS} -masm=intel -mno-avx -funsigned-char -fshort-enums",
    "hardened": "-std=c2x -O1 -flto -fvisibility=hidden -fPIC -fcf-protection -D_FORTIFY_SOURCE=2 "
    "-fstack-protector-all -fstack-clash-protection -fno-omit-frame-pointer -fno-plt -g",
    "kernel": "-ffreestanding -mgeneral-regs-only -mno-red-zone -fno-asynchronous-unwind-tables",
    "tuned": "-O3 -march=native -ffast-math -funroll-loops -fomit-frame-pointer",
    "small": "-Os -march=x86-64-v2 -ffunction-sections -fdata-sections -Wl,--gc-sections -fcommon",
    "odd": "-Og -fgnu89-inline -fno-inline -fno-asm -fno-builtin -ftrapv -mcmodel=large "
    "-finstrument-functions -mstackrealign -fexceptions",
    "optimised and strict": f"-O2 {WARNINGS}",
}
QUICK = [
    ("gcc", "old and strict", ""),
    ("gcc", "old and strict", "-DFW_NO_ASM"),  # GCC 12's blend fails with unsigned char
    ("gcc", "hardened", ""),
    ("clang-22", "old and strict", ""),
    ("clang-22", "kernel", ""),
]


@sampled(("compiler", "group", "switch"), COMPILERS, GROUPS, ("", "-DFW_NO_ASM"), quick=QUICK)
def test_flags(workshop, tmp_path, compiler, group, switch):
    flags = f"{GROUPS[group]} {switch}"
    if "strict" in group:
        flags += f" {GCC_WARNINGS if compiler == 'gcc' else CLANG_WARNINGS}"
    if "-flto" in flags and compiler != "gcc":
        flags += " -fuse-ld=lld"
    program = by_hand(toy_kem(workshop), tmp_path, compiler, *flags.split())
    targets = ["portable"] if group == "kernel" else TARGETS
    assert_exchanges_on(runnable(targets), workshop, program)


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
def test_a_reserved_register_is_left_alone(workshop, compiler):
    bundle = toy_kem(workshop)
    cross = ["aarch64-linux-gnu-gcc"] if compiler == "gcc" else [compiler, "--target=aarch64-linux"]
    command = [*cross, "-ffreestanding", "-S", "-o", "-", f"-I{bundle.path}/include"]
    listings = [run(*command, *flag, *bundle.files("_kem.c")) for flag in ([], ["-ffixed-x18"])]
    assert [bool(re.search(r"\s[wx]18,", listing)) for listing in listings] == [True, False]


POSIX = (
    "assert complex ctype curses dirent errno fcntl float inttypes iso646 limits math netdb poll "
    "pthread signal stdalign stdatomic stdbool stdio stdlib stdnoreturn string syslog termios "
    "tgmath threads time unistd sys/ioctl sys/mman sys/param sys/queue sys/socket sys/stat "
    "sys/sysmacros sys/ucontext sys/user"
)
# From other systems' headers and compilers, and from the command lines of builds.
WORDS = (
    "sun mips sparc i386 vax vector pixel hz DEBUG TRACE VERSION PACKAGE SIZE COUNT STATE KEY "
    "BYTES SEED IN OUT DATA ERROR OK TRUE FALSE INLINE ALIGN ENTRY END LABEL WORD BYTE N K R W T"
)


def compile_after(workshop, bundle, compiler, headers, words=""):
    """Checks the syntax of the bundle as one file, after the host's headers and macros."""
    lines = [f"#include <{name}.h>" for name in headers.split()]
    lines += [f"#undef {word}\n#define {word} ]" for word in words.split()]
    lines += [f'#include "{path}"' for path in bundle.files(".c")]
    lines += [f"#if !defined({word})\n#error {word} is lost\n#endif" for word in words.split()]
    source = workshop.source("unity.c", "\n".join(lines))
    command = [compiler, "-Werror", "-DFW_NO_ASM", f"-I{bundle.path}/include", "-fsyntax-only"]
    run(*command, source)


@pytest.mark.parametrize("name", ["toy", "kem", "mixed", "masked"])
@pytest.mark.parametrize(
    ("compiler", "headers", "words"),
    [("gcc", f"{POSIX} immintrin", WORDS), (MINGW, "windows rpcndr", "")],
    ids=["posix", "windows"],
)
def test_the_hosts_macros_change_no_name(workshop, generate, name, compiler, headers, words):
    bundle = toy_kem(workshop) if name == "toy" else generate(name)
    compile_after(workshop, bundle, compiler, headers, words)


def test_a_name_that_is_a_macro_is_caught(workshop):
    with pytest.raises(ToolError, match="seed"):
        compile_after(workshop, toy_kem(workshop), "gcc", "", "seed")
