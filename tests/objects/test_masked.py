"""A masked bundle's objects: constant time, clean, and the same on every machine."""

import pytest

from fwgen.arch.x86.audit.machine import check_taint
from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.cases import cases
from fwgen.lab.audit.driver import answers, build_driver
from fwgen.lab.audit.memcheck import memcheck
from fwgen.lab.audit.programs import ToolError
from fwgen.lab.audit.report import Result
from objects.builds import EMULATORS
from objects.cpu import X86_TARGETS, require_target
from objects.driver import expected
from objects.marks import each_x86_target, levels_with_quick
from objects.test_memcheck import agrees_under_memcheck
from objects.test_peachpy import differences
from objects.test_symbols import foreign_macros, foreign_symbols, writable_data
from objects.test_taint import finding
from objects.test_warnings import diagnostics

ARM = "arm-linux-gnueabihf"
FW_ERR_TARGET = "-2"


@pytest.fixture
def bundle(generate):
    return generate("masked")


def emulated(workshop, bundle, triple, flags):
    program = build_driver(workshop, bundle, Build(f"{triple}-gcc", flags), link_flags=["-static"])
    return answers([EMULATORS[triple], program], bundle, "portable", forced=False)


def test_the_cases_reach_each_result(workshop, bundle):
    rows = [line.split() for line in expected(workshop, bundle)]
    masked = {f.short_name for f in bundle.functions if "_masked" in f.short_name}
    assert {(name, result) for name in masked for result in ("0", "-1")} <= {
        (row[0], row[1]) for row in rows
    }
    assert ["sample_rejection_masked", "-3"] in [row[:2] for row in rows]


def test_the_driver_shares_and_unshares_faithfully(workshop, bundle):
    found = {}
    for name, result, out, *_ in map(str.split, expected(workshop, bundle)):
        found.setdefault(name, (result, out))
    for name in ("sort_indices_to_bits", "rejection_bits_to_indices"):
        assert found[f"{name}_masked"] == found[name]
    assert found["halving_has_weight_masked"] == ("0", "01")


@each_x86_target
def test_each_target_agrees(workshop, bundle, target):
    require_target(target)
    program = build_driver(workshop, bundle, Build())
    assert answers([program], bundle, target) == expected(workshop, bundle)


@pytest.mark.parametrize("target", levels_with_quick("avx512", X86_TARGETS))
def test_every_instruction_is_reached_and_none_leaks(workshop, bundle, target):
    assert check_taint(workshop, bundle, Build(), target) == Result()


def test_a_branch_on_a_share_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.with_assembly(tmp_path, "cmpq $0,(%rdi); je 0f; 0:", "open_shares", "masked")
    assert "a secret branch" in finding(workshop, faulty)


@pytest.mark.parametrize(
    ("compiler", "target", "form"),
    [
        ("gcc", "portable", "assembly"),
        pytest.param("gcc", "avx2", "assembly", marks=pytest.mark.long),
        pytest.param("gcc", "avx2", "intrinsics", marks=pytest.mark.long),
        pytest.param("clang-22", "portable", "assembly", marks=pytest.mark.long),
        pytest.param("clang-22", "avx2", "intrinsics", marks=pytest.mark.long),
    ],
)
def test_no_share_or_mask_steers_anything(workshop, bundle, compiler, target, form):
    assert agrees_under_memcheck(workshop, bundle, Build(compiler, "-O2").in_form(form), target)


@pytest.mark.long
def test_an_unmarked_opening_is_caught(workshop, bundle, tmp_path):
    leaky = bundle.edited(tmp_path, "_masked_portable.c", r"\bdeclassify\(", "(")
    with pytest.raises(ToolError, match="uninitialised value"):
        memcheck(workshop, leaky, Build("gcc", "-O0"), "portable")


@pytest.mark.parametrize(
    ("compiler", "form"),
    [
        pytest.param("gcc", "intrinsics", marks=pytest.mark.long),
        ("gcc", "assembly"),
        pytest.param("clang-22", "intrinsics", marks=pytest.mark.long),
        (f"{ARM}-gcc", "assembly"),
    ],
)
def test_no_warnings(workshop, bundle, compiler, form):
    assert not diagnostics(workshop, bundle, compiler, form, "-O2" if compiler == "gcc" else "-O0")


def test_names_carry_the_prefix_and_no_data_is_added(workshop, bundle):
    objects = workshop.objects(bundle, Build())
    assert foreign_symbols(bundle, objects) == foreign_macros(bundle) == []
    assert writable_data(objects) == [(".bss", 4)]


@pytest.mark.parametrize(
    ("target", "object_format"),
    [
        pytest.param("avx2", "coff", marks=pytest.mark.long),
        ("avx512", "elf"),
        pytest.param("avx2-vpclmul", "macho", marks=pytest.mark.long),
    ],
)
def test_peachpy_and_the_assembler_agree(workshop, bundle, target, object_format):
    assert differences(workshop, bundle, target, object_format) == []


@pytest.mark.parametrize("triple", levels_with_quick("s390x-linux-gnu", EMULATORS))
def test_other_machines_agree(workshop, bundle, triple):
    flags = "-O0 -DFW_MASKED_C" if triple == ARM else "-O0"
    assert emulated(workshop, bundle, triple, flags) == expected(workshop, bundle)


@pytest.mark.long
def test_arm_gets_no_masked_c_unless_it_asks(workshop, bundle):
    lines = emulated(workshop, bundle, ARM, "-O0"), expected(workshop, bundle)
    for case, line, wanted in zip(cases(bundle), *lines, strict=True):
        if "_masked" in case.function.short_name:
            _, result, out, *_ = line.split()
            assert (result, int(out, 16)) == (FW_ERR_TARGET, 0)
        else:
            assert line == wanted
