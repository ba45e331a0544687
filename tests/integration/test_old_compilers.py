"""A target that the compiler or the assembler does not know drops out, and the rest build."""

from functools import partial

import pytest
from objects.cpu import ARM_TARGETS, X86_TARGETS
from objects.tools import find, run

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.manifest import symbol
from fwgen.lab.audit.programs import ToolError
from integration.exchange import assert_exchanges_on, program_for, runnable, toy_kem

GCC, CLANG = "__x86_64__ __SSE2__ __GNUC__=", "__x86_64__ __SSE2__ __clang__ __clang_major__="
APPLE, MSVC = f"__apple_build_version__ {CLANG}", "_M_X64 _MSC_VER="
ARM = "__aarch64__ __AARCH64EL__ __ARM_NEON __ARM_FEATURE_UNALIGNED"
ARM_GCC, ARM_CLANG = f"{ARM} __GNUC__=", f"{ARM} __clang__ __clang_major__="
ARM_APPLE = f"__apple_build_version__ {ARM_CLANG}"
HASWELL = "-Wa,-march=generic64+avx2+bmi+bmi2+popcnt+pclmul+aes+xsave+avx512f"


def seen_by(workshop, macros, text):
    """What the text becomes for a compiler that has just these macros."""
    (header,) = toy_kem(workshop).files("_targets.h")
    flags = [f"-D{macro}" for macro in macros.split()]
    command = "gcc", "-undef", "-E", "-P", "-Wundef", "-Werror", *flags, "-imacros", header, "-"
    return run(*command, stdin=text.encode())


@pytest.mark.parametrize(
    ("macros", "as_intrinsics", "by_default"),
    [
        *((f"{GCC}4", 0, 3), (f"{GCC}7", 1, 3), (f"{GCC}8", 3, 3)),
        *((f"{CLANG}3", 0, 0), (f"{CLANG}6", 1, 1), (f"{CLANG}7", 3, 3)),
        *((f"{APPLE}10", 1, 1), (f"{APPLE}11", 3, 3)),
        *((f"{MSVC}1916", 1, 1), (f"{MSVC}1920", 3, 3), (f"_M_ARM64EC {MSVC}1930", 0, 0)),
        ("__x86_64__", 0, 0),
        *((f"{ARM_GCC}7", 0, 2), (f"{ARM_GCC}8", 1, 2), (f"{ARM_GCC}9", 2, 2)),
        *((f"{ARM_CLANG}8", 0, 0), (f"{ARM_CLANG}12", 1, 1), (f"{ARM_CLANG}13", 2, 2)),
        *((f"{ARM_APPLE}11", 0, 0), (f"{ARM_APPLE}13", 1, 1), (f"{ARM_APPLE}14", 2, 2)),
        *((f"__ILP32__ {ARM_CLANG}22", 0, 0), ("_M_ARM64 _MSC_VER=1930", 0, 0)),
    ],
)
def test_how_many_targets_each_compiler_is_given(workshop, macros, as_intrinsics, by_default):
    targets = [*ARM_TARGETS, *X86_TARGETS] if ARM in macros else [*X86_TARGETS, *ARM_TARGETS]
    text = " ".join(f"KEM_WITH_{symbol(target).upper()}" for target in targets)
    for switch, count in ("FW_NO_ASM", as_intrinsics), ("", by_default):
        found = seen_by(workshop, f"{macros} {switch}", text).split()
        assert found == ["1"] * count + ["0"] * (len(targets) - count)


def test_only_compilers_that_know_evex512_are_told_of_it(workshop):
    compilers = [f"{GCC}13", f"{GCC}14", f"{GCC}16", *(f"{CLANG}{n}" for n in (17, 18, 21, 22))]
    told = [each for each in compilers if "evex512" in seen_by(workshop, each, "KEM_AVX512_TARGET")]
    assert told == [f"{GCC}14", f"{CLANG}18", f"{CLANG}21"]


def test_an_old_assembler_builds_what_it_knows(workshop, tmp_path):
    """Today's stands in for it: the bundle asks for a later one, and a flag takes Ice Lake away."""
    build = Build(find("gcc"), f"-O0 {HASWELL}")
    (recent,) = toy_kem(workshop).files("_avx512_asm.S")
    with pytest.raises(ToolError, match="Assembler messages"):
        workshop.compile(toy_kem(workshop), recent, build)
    bundle = toy_kem(workshop).edited(tmp_path, "_platform.h", r"(?<=FOR_ICE_LAKE )\d+", "99999")
    program = program_for(workshop, bundle, build)
    assert_exchanges_on(runnable(["portable", "avx2"]), workshop, program)


def test_and_so_does_one_for_aarch64(workshop, tmp_path):
    bundle = toy_kem(workshop).edited(tmp_path, "_aarch64.h", r"(?<=FOR_SHA3 )\d+", "99999")
    build = Build(find("aarch64-linux-gnu-gcc"), "-O0 -static")
    (recent,) = bundle.files("_neon_sha3_asm.S")
    assert "eor3" in recent.read_text()
    assert "eor3" not in run("llvm-objdump-14", "-d", workshop.compile(bundle, recent, build))
    program = program_for(workshop, bundle, build)
    assert_exchanges_on(["portable", "neon"], workshop, program, partial(run, "qemu-aarch64"))
