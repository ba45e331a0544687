"""The portable kernels are always C."""

from fwgen.arch.portable.vectors import TwoWords, with_repeats, with_reversals
from fwgen.backends import Backend, Source, Unit
from fwgen.backends.c import c_source
from fwgen.library import Glue
from fwgen.passes.pack import pack_frames
from fwgen.targets import Target


def _sources(unit: Unit) -> dict[str, Source]:
    module = pack_frames(unit.ir).map(with_reversals).map(with_repeats)
    return {"c": c_source(module, unit, TwoWords(unit))}


def _glue(_target: Target, prefix: str) -> Glue:
    return Glue(linkage=f"{prefix.upper()}_INTERNAL")


BACKEND = Backend(_sources, _glue)
