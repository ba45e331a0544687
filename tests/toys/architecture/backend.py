from pathlib import Path

from fwgen.backends import Backend, built_if
from fwgen.backends.c import c_source
from fwgen.backends.c_expressions import Dialect
from fwgen.library import Glue
from fwgen.passes.pack import pack_frames
from toys.architecture.targets import OPERATIONS


class VectorExtension(Dialect):
    """Each operation is a function of runtime/toy_vectors.h, which takes the lane's bits first."""

    def vector_type(self, size):
        return f"{self.runtime}_toy"

    def vector_load(self, size, address):
        return f"{self.runtime}_toy_load(64, {address})"

    def vector_zero(self, size):
        return f"({self.runtime}_toy){{0, 0}}"

    def intrinsic(self, op, args):
        if op.name not in OPERATIONS:
            return super().intrinsic(op, args)
        return f"{self.runtime}_toy_{op.name}({op.lane}, {', '.join(args)})"


def sources(unit):
    return {"c": c_source(pack_frames(unit.ir), unit, VectorExtension(unit))}


def glue(target, prefix):
    condition = "defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__"
    is_built = f"{prefix.upper()}_WITH_TOY_VECTORS"
    return Glue(
        definitions=f"\n{built_if(condition, target, prefix)}",
        c_vectors="16",
        linkage=f"{prefix.upper()}_INTERNAL",
        processor=is_built,
        in_c=is_built,
    )


BACKEND = Backend(sources, glue, runtime=Path(__file__).with_name("runtime"))
