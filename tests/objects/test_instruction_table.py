"""PeachPy and the assembler agree on every row of the x86 tables, whether or not it is in use."""

import pytest

from fwgen.arch.x86 import instructions as x86
from fwgen.arch.x86.gas import print_gas
from fwgen.arch.x86.listing import RESERVED, Lister
from fwgen.backends.routines import Places
from fwgen.ir.layout import Tables
from fwgen.ir.program import Function
from fwgen.lab.audit.builds import Build
from fwgen.targets import target_named
from objects.instruction_forms import operations, rows
from objects.machine_code import listing

VEX, EVEX = target_named("avx2-vpclmul"), target_named("avx512")
WIDTHS = [(16, VEX), (32, VEX), *((size, EVEX) for size in (8, 16, 32, 64))]


def listed(ops, target):
    return Lister(Function("sweep", "", (), ops), Places(0, Tables([]), RESERVED), target).lines()


def differences(workshop, bundle, lines, folder):
    """Puts the lines in place of a module's routines, so that they have their usual preamble."""
    text = "\n".join(["ROUTINE(sweep)", *print_gas(lines), "END(sweep)", ""])
    routines = r"(?s)(?<=\.intel_syntax noprefix\n).*(?=\t\.att_syntax)"
    swept = bundle.edited(folder / "swept", "_ring_avx2_asm.S", routines, lambda _: text)
    (source,) = swept.files("_ring_avx2_asm.S")
    assembled, _ = listing(workshop.compile(swept, source, Build()))
    encoded, _ = listing(workshop.encode(swept, source, "elf"))
    assert len(assembled) == len(lines)
    return [pair for pair in zip(assembled, encoded, strict=True) if pair[0] != pair[1]]


def test_the_sweep_leaves_out_no_row():
    swept = {row for size, target in WIDTHS for _, row in rows(size, target)}
    assert swept >= {row for each in x86.VECTOR_INSTRUCTIONS.values() for row in each}


@pytest.mark.parametrize(("size", "target"), WIDTHS, ids=lambda x: getattr(x, "name", None))
def test_every_form_of_every_row(workshop, bundle, tmp_path, size, target):
    ops = []
    for name, row in rows(size, target):
        forms = list(operations(name, row, size, target))
        assert row in {x86.select(op, target.features) for op in forms}
        ops += forms
    assert differences(workshop, bundle, listed(ops, target), tmp_path) == []


def test_a_planted_wrong_opcode_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_encode.py", "0x44", "0x42")
    row = x86.VECTOR_INSTRUCTIONS["clmul"][0]
    assert differences(
        workshop, faulty, listed(list(operations("clmul", row, 16, VEX)), VEX), tmp_path
    )
