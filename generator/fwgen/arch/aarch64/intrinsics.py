"""C with the intrinsics of arm_neon.h. Every vector is bytes, and each operation a short macro."""

from fwgen.arch.aarch64.instructions import VECTOR_INSTRUCTIONS, select
from fwgen.backends import Unit
from fwgen.backends.c_expressions import Dialect, call
from fwgen.ir.program import Op


class Intrinsics(Dialect):
    guards_arithmetic = False

    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        self.attribute = f"{unit.prefix}_{unit.target.symbol}_TARGET".upper()

    def vector_type(self, size: int) -> str:
        return "uint8x16_t"

    def vector_load(self, size: int, address: str) -> str:
        return call(self.macro("vload", "a", VECTOR_INSTRUCTIONS["load"].intrinsic), [address])

    def vector_zero(self, size: int) -> str:
        return call(self.macro("vzero", "", "vdupq_n_u8(0)"), [])

    def intrinsic(self, op: Op, args: list[str]) -> str:
        if op.name == "mul_by_halves":
            return call(self.short("multiply"), args)
        if op.size <= 8:
            return super().intrinsic(op, args)
        if op.name == "broadcast":
            return self._broadcast(op, args[0])
        row, letters = select(op, self.target.features), "abc"[: len(args)]
        lanes = {letter: _viewed(letter, 8, op.lane) for letter in letters}
        body = _viewed(row.intrinsic.format(n=op.lane, **lanes), row.result_lane or op.lane, 8)
        name = f"v{op.name}{'' if row.result_lane else op.lane}"
        return call(self.macro(name, ", ".join(letters), body), args)

    def _broadcast(self, op: Op, address: str) -> str:
        lane = op.lane
        if lane == 8 * op.size:
            return self.vector_load(op.size, address)
        spread = f"vdupq_n_u{lane}((uint{lane}_t){self.short(f'load{lane}')}(a))"
        return call(self.macro(f"vbroadcast{lane}", "a", _viewed(spread, lane, 8)), [address])


def _viewed(vector: str, lane: int, as_lane: int) -> str:
    return vector if lane == as_lane else f"vreinterpretq_u{as_lane}_u{lane}({vector})"
