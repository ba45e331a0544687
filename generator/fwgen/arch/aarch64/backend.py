"""Two forms of the same kernels: intrinsics, and assembly for GNU's assembler and Clang's."""

from pathlib import Path

from fwgen.arch.aarch64.assembly import print_assembly
from fwgen.arch.aarch64.glue import glue
from fwgen.arch.aarch64.intrinsics import Intrinsics
from fwgen.backends import Backend, Source, Unit
from fwgen.backends.c import c_source
from fwgen.passes import assign_registers
from fwgen.passes.allocate import join_spills
from fwgen.passes.pack import pack_frames


def _sources(unit: Unit) -> dict[str, Source]:
    allocated = pack_frames(assign_registers(unit.ir, unit.target).map(join_spills))
    routines = print_assembly(allocated, unit.target, unit.tables)
    return {
        "c": c_source(pack_frames(unit.ir), unit, Intrinsics(unit)),
        "assembly": unit.source("kernels.S.j2", routines, allocated),
    }


BACKEND = Backend(_sources, glue, runtime=Path(__file__).with_name("runtime"))
