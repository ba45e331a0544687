"""C with the vectors of runtime/vector.h and lanes.h."""

from dataclasses import replace

from fwgen.backends.c_expressions import Dialect, call
from fwgen.ir.program import Function, Op, map_ops
from fwgen.ir.values import Constant

_NO_LANES = {
    **{name: f"v{name}" for name in ("load", "store", "xor", "and", "or", "and_not")},
    "align_bytes": "valign",
    "shift_wide": "vshift_wide",
}
# Each operation's name in C, and the widths that its lanes may have.
_IN_LANES = {
    **{name: (f"v{name}", (8, 16, 32, 64)) for name in ("add", "sub", "broadcast")},
    **{name: (f"v{name}", (16, 32, 64)) for name in ("shl", "shr")},
    **{name: (f"v{name}", (8, 16, 32)) for name in ("equal", "min", "max")},
    "reverse": ("vreverse", (32, 64, 128)),
    **{f"unpack_{half}": (f"vzip_{half}", (8, 16, 32, 64)) for half in ("low", "high")},
}


def with_reversals(function: Function) -> Function:
    """For printing. passes/shuffles.py has left no other shuffle."""

    def rewrite(op: Op) -> list[Op]:
        if op.name == "shuffle_bytes" and isinstance(picks := op.args[1], Constant):
            return [Op("reverse", op.result, op.args[:1], op.size, 8 * (picks.data[0] + 1))]
        return [op]

    return replace(function, body=map_ops(function.body, rewrite))


class TwoWords(Dialect):
    states_alignment = True

    def vector_type(self, size: int) -> str:
        return self.short("vec")

    def vector_literal(self, constant: Constant) -> str:
        data = constant.data
        if not any(data):
            return call(self.macro("vzero", "", f"{self.runtime}_vtwice(0)"), [])
        for size in (1, 2, 4, 8):
            if data == data[:size] * (len(data) // size):
                word = f"{(2**64 - 1) // (256**size - 1):#018x}U * (n)" if size < 8 else "n"
                each = self.macro(f"veach{8 * size}", "n", f"{self.runtime}_vtwice({word})")
                return call(each, [_hexadecimal(data[:size])])
        return call(self.short("vwords"), [_hexadecimal(data[:8]), _hexadecimal(data[8:])])

    def compound(self, op: Op, args: list[str]) -> str | None:
        if op.name == "own_product":
            return call(self.short("vclmul"), args)
        return super().compound(op, args)

    def intrinsic(self, op: Op, args: list[str]) -> str:
        match op.name, op.args:
            case name, _ if name in _NO_LANES:
                return call(self.short(_NO_LANES[name]), args)
            case "word", (_, which):
                return call(self.short("vhigh" if which else "vlow"), args[:1])
            case "clmul", (_, _, int(halves)):
                ends = (self.short("vhigh" if halves & bit else "vlow") for bit in (1, 16))
                words = [call(end, [arg]) for end, arg in zip(ends, args, strict=False)]
                return call(self.short("carryless"), words)
            case "shl_by" | "shr_by", _ if op.lane == 64:
                return call(self.short(f"v{op.name}"), args)
            case "sar", (_, count) if op.lane in (16, 32) and count == op.lane - 1:
                return self._in_lanes("vsign", op.lane, args[:1])
            case name, _ if name in _IN_LANES and op.lane in _IN_LANES[name][1]:
                return self._in_lanes(_IN_LANES[name][0], op.lane, args)
        raise self._lacks(f"{op.name} in lanes of {op.lane} bits")

    def _in_lanes(self, name: str, lane: int, args: list[str]) -> str:
        letters = {"vbroadcast": "p", "vshl": "a, n", "vshr": "a, n"}.get(name)
        letters = letters or ", ".join("ab"[: len(args)])
        inner = call(self.short(f"load{lane}"), "p") if name == "vbroadcast" else letters
        body = f"{self.runtime}_{name}({inner}, {lane})"
        return call(self.macro(f"{name}{lane}", letters, body), args)


def _hexadecimal(data: bytes) -> str:
    return f"0x{data[::-1].hex()}"
