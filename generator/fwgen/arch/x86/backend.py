"""Two forms of the same kernels: intrinsics, and GNU assembly, which PeachPy can also encode."""

from pathlib import Path

from fwgen.arch.x86.assembly import routines
from fwgen.arch.x86.gas import print_gas
from fwgen.arch.x86.intrinsics import Intrinsics
from fwgen.backends import Backend, Source, Unit, built_if
from fwgen.backends.c import print_c
from fwgen.library import Glue
from fwgen.passes import assign_registers
from fwgen.passes.pack import pack_frames
from fwgen.targets import Target


def _sources(unit: Unit) -> dict[str, Source]:
    in_c, allocated = pack_frames(unit.ir), pack_frames(assign_registers(unit.ir, unit.target))
    listed = routines(allocated, unit.target, unit.tables)
    gas = print_gas(listed, unit.symbols, unit.prefix.upper(), unit.stem)
    return {
        "c": unit.source("kernels.c.j2", print_c(in_c, unit, Intrinsics(unit)), in_c),
        "assembly": unit.source("kernels.S.j2", gas, allocated),
    }


def _glue(target: Target, prefix: str) -> Glue:
    p, features = prefix.upper(), target.features
    needed = " |\n".join(f"        {p}_CPU_{feature.upper()}" for feature in features)
    has_a_form = f"{p}_X86_64 && ({p}_ASSEMBLY || {p}_INTRINSICS)"
    return Glue(
        definitions=f"\n{built_if(has_a_form, target, prefix)}\n"
        f'#define {p}_{target.symbol.upper()}_TARGET {p}_USING("{",".join(features)}")',
        probe=f'#if {p}_X86_64\n#include "{prefix}_cpu.h"\n#endif',
        can_run=f"    const uint32_t needed =\n{needed};\n"
        f"    return ({prefix}_probe_cpu() & needed) == needed;",
        c_vectors=f"{p}_ASSEMBLY ? 0 : {target.vector_size}",
        linkage=f"{p}_X86_ENTRY",
        processor=f"{p}_X86_64",
        in_c=f"{p}_X86_64 && !{p}_ASSEMBLY",
    )


BACKEND = Backend(_sources, _glue, runtime=Path(__file__).with_name("runtime"))
