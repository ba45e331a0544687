"""C with the intrinsics of immintrin.h. Moves and logic, which are most of it, get short macros."""

from functools import cache
from itertools import product

from fwgen.arch.x86.instructions import select
from fwgen.backends import Unit
from fwgen.backends.c_expressions import Dialect, call
from fwgen.ir.program import Op
from fwgen.ir.semantics import TERNARY_COLUMNS

_FAMILIES = {16: "_mm_", 32: "_mm256_", 64: "_mm512_"}
_WIDENED = {"sign_bits": "(uint64_t)(uint32_t)", "test": "(uint64_t)", "equal_mask": "(uint64_t)"}
_TAKE_MASKS = ("compress", "expand_mask")
_LOGIC = ("xor", "and", "or", "and_not")
_PICKED_BY_BITS = ("clmul", "select_lanes")
_A, _B, _C = TERNARY_COLUMNS
_XOR3, _CHOOSE = _A ^ _B ^ _C, _A & ~_B | _C & _B


class Intrinsics(Dialect):
    guards_arithmetic = False

    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        self.attribute = f"{unit.prefix}_{unit.target.symbol}_TARGET".upper()
        self._blend = f"{unit.prefix}_BLEND".upper()  # of runtime/intrinsics.h

    def vector_type(self, size: int) -> str:
        return f"__m{8 * size}i"

    def vector_load(self, size: int, address: str) -> str:
        return self._short("load", size, "p", _loaded(size), [address])

    def vector_zero(self, size: int) -> str:
        return self._short("zero", size, "", f"{_FAMILIES[size]}setzero_si{8 * size}()", [])

    def needs_brackets(self, op: Op, at: int, inner: Op) -> bool:
        return (
            self.is_infix(inner)
            if op.name in _TAKE_MASKS
            else super().needs_brackets(op, at, inner)
        )

    def compound(self, op: Op, args: list[str]) -> str | None:
        # With a ternary instruction, the pass `fuse` has made these, and their macros differ.
        if self.target.has("ternary") and op.name in ("choose", "xor") and len(args) == 3:
            if op.name == "choose":
                return self._ternary(op.size, args[2], args[0], args[1], _CHOOSE)
            return self._ternary(op.size, args[0], args[1], args[2], _XOR3)
        return super().compound(op, args)

    def intrinsic(self, op: Op, args: list[str]) -> str:
        name, size = select(op, self.target.features).intrinsic, op.size
        if size == 8:
            return call(f"(uint64_t){name}", args)
        name = _FAMILIES[size] + name.format(bits=8 * size)
        match op.name, op.args[-1]:
            case "load", _:
                return self.vector_load(size, args[0])
            case "store", _:
                return self._short("store", size, "p, a", f"{name}((void *)(p), a)", args)
            case "broadcast", _:
                return self._short(f"broadcast{op.lane}", size, "p", self._spread(op, name), args)
            case logic, _ if logic in _LOGIC:
                return self._short(logic, size, "a, b", f"{name}(a, b)", args)
            case "blend", _:
                body = f"{self._blend}{8 * size}(a, b, mask)"
                return self._short("blend", size, "a, b, mask", body, args)
            case "ternary", int(table):
                return self._ternary(size, args[0], args[1], args[2], table & 0xFF)
            case other, int(picks) if other in _PICKED_BY_BITS:
                args = [*args[:-1], f"{picks:#04x}"]
            case "permute_lanes", _ if (
                "permutevar8x32" in name
            ):  # this one alone has its picks last
                args = args[::-1]
            case other, _ if other in _TAKE_MASKS:  # in C, the mask comes first
                args = [f"(__mmask{8 * size // op.lane}){args[-1]}", *args[:-1]]
        return call(_WIDENED.get(op.name, "") + name, args)

    def _short(self, name: str, size: int, parameters: str, body: str, args: list[str]) -> str:
        return call(self.macro(self.vector_name(name, size), parameters, body), args)

    def _spread(self, op: Op, name: str) -> str:
        if op.lane == 128:
            return f"{name}({_loaded(16)})"
        # From the 64-bit form, GCC makes a vmovq that Valgrind 3.19 cannot run.
        move = "si32_si128((int)" if op.lane < 64 else "si64_si128((long long)"
        return f"{name}(_mm_cvt{move}{self.short(f'load{op.lane}')}(p)))"

    def _ternary(self, size: int, a: str, b: str, c: str, table: int) -> str:
        intrinsic = f"{_FAMILIES[size]}ternarylogic_epi64"
        if table == _XOR3:
            return self._short("xor3", size, "a, b, c", f"{intrinsic}(a, b, c, 0x96)", [a, b, c])
        if table == _CHOOSE:
            body = f"{intrinsic}(b, mask, a, {table:#x})"
            name = self.macro(self.vector_name("choose", size), "mask, a, b", body, "mask ? a : b")
            return call(name, [b, c, a])
        body = f"{intrinsic}(a, b, c, {table:#04x})"
        name = self.vector_name(f"logic_{table:02x}", size)
        return call(self.macro(name, "a, b, c", body, _formulas()[table]), [a, b, c])


def _loaded(size: int) -> str:
    return f"{_FAMILIES[size]}loadu_si{8 * size}((const void *)(p))"


@cache
def _formulas() -> dict[int, str]:
    """One with the fewest operators for each truth table."""
    letters = dict(zip(TERNARY_COLUMNS, "abc", strict=True))
    by_cost, known = [letters], letters | {0: "0", 0xFF: "~0"}

    def bracketed(text: str) -> str:
        return f"({text})" if len(text) > 2 else text

    while len(known) < 256:
        found = {table ^ 0xFF: f"~{bracketed(text)}" for table, text in by_cost[-1].items()}
        for lefts, rights in zip(by_cost, by_cost[::-1], strict=True):
            for (x, left), (y, right) in product(lefts.items(), rights.items()):
                for sign, table in (("^ ", x ^ y), ("& ", x & y), ("| ", x | y), ("& ~", x & ~y)):
                    found.setdefault(table, f"{bracketed(left)} {sign}{bracketed(right)}")
        by_cost.append({table: text for table, text in found.items() if table not in known})
        known |= by_cost[-1]
    return known
