"""Two forms of the same kernels: intrinsics, and GNU assembly, which PeachPy can also encode."""

from pathlib import Path

from fwgen.arch.x86.assembly import routines
from fwgen.arch.x86.gas import print_gas
from fwgen.arch.x86.glue import glue
from fwgen.arch.x86.intrinsics import Intrinsics
from fwgen.backends import Backend, Source, Unit
from fwgen.backends.c import print_c
from fwgen.passes import assign_registers
from fwgen.passes.pack import pack_frames


def _sources(unit: Unit) -> dict[str, Source]:
    in_c, allocated = pack_frames(unit.ir), pack_frames(assign_registers(unit.ir, unit.target))
    listed = routines(allocated, unit.target, unit.tables)
    gas = print_gas(listed, unit.symbols, unit.prefix.upper(), unit.stem)
    return {
        "c": unit.source("kernels.c.j2", print_c(in_c, unit, Intrinsics(unit)), in_c),
        "assembly": unit.source("kernels.S.j2", gas, allocated),
    }


BACKEND = Backend(_sources, glue, runtime=Path(__file__).with_name("runtime"))
