"""PeachPy and the assembler agree on every row of the x86 tables, whether or not it is in use."""

import pytest

from fwgen.backends.assembly import Routine
from fwgen.backends.gas import print_gas
from fwgen.backends.listing import Lister
from fwgen.backends.peachpy import print_peachpy
from fwgen.ir.layout import Tables
from fwgen.ir.program import Function, Module
from fwgen.targets import x86
from objects.builds import Build
from objects.instruction_forms import operations, rows, target_for
from objects.machine_code import listing

each_size = pytest.mark.parametrize("size", [8, 16, 32, 64])


def listed(ops, size):
    function = Function("sweep", "", (), ops)
    return Lister(Module({"sweep": function}), target_for(size), Tables([])).function(function)


def differences(workshop, bundle, lines, folder):
    """Puts the lines in place of a module's, so that both spellings have their usual preamble."""
    routine = Routine("sweep", ["Every form."], lines, exported=True)
    gas = print_gas([routine], bundle.prefix, bundle.prefix.upper())
    python = print_peachpy([routine], bundle.prefix)
    swept = bundle.edited(folder / "1", "_ring_avx2_asm.S", r"(?s)#if .*", lambda _: gas)
    swept = swept.edited(
        folder / "2",
        "_ring_avx2.py",
        r"(?s)(?<=Program\(\)\n).*(?=program.write)",
        lambda _: python,
    )
    assembled, _ = listing(workshop.compile(swept, *swept.files("_ring_avx2_asm.S"), Build()))
    encoded, _ = listing(workshop.encode(*swept.files("_ring_avx2.py"), "elf"))
    assert len(assembled) == len(lines)
    return [pair for pair in zip(assembled, encoded, strict=True) if pair[0] != pair[1]]


@each_size
def test_every_form_of_every_row(workshop, bundle, tmp_path, size):
    ops = []
    for name, row in rows(size):
        forms = list(operations(name, row, size))
        assert row in {x86.select(op, target_for(size).features) for op in forms}
        ops += forms
    assert differences(workshop, bundle, listed(ops, size), tmp_path) == []


def test_a_planted_wrong_opcode_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.edited(tmp_path, "_encoder.py", "0x44", "0x42")
    row = x86.VECTOR_INSTRUCTIONS["clmul"][0]
    assert differences(workshop, faulty, listed(list(operations("clmul", row, 16)), 16), tmp_path)
