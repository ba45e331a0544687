"""What the assembly owes its caller, and that each system's assembler takes it."""

import pytest
from objects.bundles import whole_text
from objects.driver import expected
from objects.marks import on_bundles
from objects.tools import run

from aarch64.emulation import DRIVERS, GCC, cross, driver, each_target
from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import answers
from fwgen.lab.audit.programs import ToolError

_OBSERVER = (DRIVERS / "convention.c", DRIVERS / "convention.S")


def observed(workshop, bundle, target):
    """The compiler's own code keeps away from x18, as it does where that is the platform's."""
    build = cross(GCC, "-O2 -ffixed-x18", "-DFW_CPU_PROBE=every_feature")
    return answers(driver(workshop, bundle, build, observer=_OBSERVER), bundle, target)


@on_bundles("arm-mixed", long=["arm-kem", "arm-hqc"])
@each_target
def test_each_call_keeps_the_convention(workshop, bundle, target):
    assert observed(workshop, bundle, target) == expected(workshop, bundle)


@on_bundles("arm-mixed")
@pytest.mark.parametrize(
    ("ending", "pattern", "replacement", "fault"),
    [
        ("_aarch64.inc", "mov x1,#0", "mov x18,#0", "register that C keeps"),
        ("_aarch64.inc", r".*action d14.*", "", "vector register"),
        ("_aarch64.inc", r".*movi d.*", "", "vector register"),
        ("_aarch64.inc", r".*cfi_rel_offset.*", "", "unwound"),
        ("_aarch64_dit.h", r"if \(changed\)", "if (0)", "changes DIT"),
        ("_aarch64_cpu.h", "== PRESENT", "== ABSENT", "without DIT"),
    ],
)
@pytest.mark.long
def test_a_planted_fault_is_caught(workshop, bundle, tmp_path, ending, pattern, replacement, fault):
    with pytest.raises(ToolError, match=fault):
        observed(workshop, bundle.edited(tmp_path, ending, pattern, replacement), "neon")


@on_bundles("arm-mixed")
@pytest.mark.parametrize("compiler", ["clang-14", "clang-22"])
@pytest.mark.parametrize(
    "system",
    ["arm64-apple-macos11", "arm64e-apple-ios14", "aarch64-w64-mingw32", "aarch64-linux-android21"],
)
def test_each_system_assembles_every_entry(workshop, bundle, compiler, system):
    (source,) = bundle.files("_sample_neon_sha3_asm.S")
    made = workshop.compile(bundle, source, Build(compiler, f"--target={system} -Werror"))
    entries = run("llvm-nm-14", "--extern-only", "--defined-only", made).splitlines()
    assert len(entries) == whole_text(source).count("\nENTRY(") > 0
