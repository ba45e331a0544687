"""Two forms of the same kernels: intrinsics, and GNU assembly, which PeachPy can also encode."""

from pathlib import Path

from fwgen.arch.x86.assembly import print_assembly
from fwgen.arch.x86.glue import glue, needs_ice_lake
from fwgen.arch.x86.intrinsics import Intrinsics
from fwgen.backends import Backend, Source, Unit
from fwgen.backends.c import c_source
from fwgen.passes import assign_registers
from fwgen.passes.allocate import join_spills
from fwgen.passes.pack import pack_frames


def _sources(unit: Unit) -> dict[str, Source]:
    in_c = pack_frames(unit.ir)
    allocated = pack_frames(assign_registers(unit.ir, unit.target).map(join_spills))
    gas = print_assembly(allocated, unit.target, unit.tables)
    is_recent = needs_ice_lake(unit.target)
    return {
        "c": c_source(in_c, unit, Intrinsics(unit)),
        "assembly": unit.source("kernels.S.j2", gas, allocated, needs_ice_lake=is_recent),
    }


BACKEND = Backend(_sources, glue, runtime=Path(__file__).with_name("runtime"))
