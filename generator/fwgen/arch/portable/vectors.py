"""C with the vectors of runtime/vector.h and lanes.h."""

from collections import Counter
from dataclasses import replace

from fwgen.backends.c_expressions import Dialect, call
from fwgen.ir.program import Function, Op, map_ops, map_runs, ops
from fwgen.ir.values import Constant, Memory, Operand, Space, Value, Variable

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


def with_repeats(function: Function) -> Function:
    """For printing. A word that is stored only to be broadcast is repeated directly."""
    places = (arg for op in ops(function.body) for arg in op.args if isinstance(arg, Memory))
    accesses = Counter(place.buffer for place in places)

    def rewrite(run: list[Op]) -> list[Op]:
        stores: dict[Operand, Op] = {}  # by their first byte
        repeats: dict[Op, list[Op]] = {}
        for op in run:
            match op.name, op.args:
                case "store", (Memory(buffer, index=None, size=8) as place, Value() as word):
                    is_private = buffer.space is Space.SCRATCH and not buffer.common
                    if is_private and accesses[buffer] == 2 and not isinstance(word, Variable):
                        stores[place.part(0, 1)] = op
                case "broadcast", (Memory() as place,) if op.lane <= 64:
                    if store := stores.get(place.part(0, 1)):
                        repeats[store] = []
                        repeats[op] = [replace(op, name="repeat", args=store.args[1:])]
        return [each for op in run for each in repeats.get(op, [op])]

    return replace(function, body=map_runs(function.body, rewrite))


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
        return call(self.short("vwords"), [_word(data[:8]), _word(data[8:])])

    def compound(self, op: Op, args: list[str]) -> str | None:
        if op.name == "own_product":
            return call(self.short("vclmul"), args)
        return super().compound(op, args)

    def intrinsic(self, op: Op, args: list[str]) -> str:
        match op.name, op.args:
            case name, _ if name in _NO_LANES:
                return call(self.short(_NO_LANES[name]), args)
            case "repeat", _:
                body = f"{self.runtime}_vbroadcast((uint{op.lane}_t)(word), {op.lane})"
                return call(self.macro(f"vrepeat{op.lane}", "word", body), args)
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


def _word(data: bytes) -> str:
    return _hexadecimal(data.rstrip(b"\0")) if any(data) else "0"


def _hexadecimal(data: bytes) -> str:
    return f"0x{data[::-1].hex()}"
