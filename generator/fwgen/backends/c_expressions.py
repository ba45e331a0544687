"""The C for each operation: plain operators on words. An architecture adds its vectors."""

from collections.abc import Sequence

from fwgen.backends import Unit
from fwgen.backends.c_values import signed
from fwgen.ir.program import Op
from fwgen.ir.secrecy import is_secret
from fwgen.ir.values import Constant, KernelError, Memory

_OPERATORS = {
    "xor": "^",
    "and": "&",
    "or": "|",
    "add": "+",
    "sub": "-",
    "mul": "*",
    "shl": "<<",
    "shr": ">>",
    "shl_by": "<<",
    "shr_by": ">>",
}
# What may stand on the left of each without brackets, and draw no warning from a compiler.
_BARE_ON_THE_LEFT = {"^": "^", "&": "&", "|": "|", "*": "*", "+": "+-*", "-": "+-*"}
_IN_RUNTIME = (
    *("mask_of", "declassify", "and_not", "choose", "rotate_right", "byte_swap"),
    *("times_power", "shl_by_secret", "shr_by_secret"),
)
# For secrets in portable C. runtime/arithmetic.h and product.h say what the operators would risk.
_GUARDED = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "shl": "shift_left",
    "shl_by": "shift_left",
    "shr_by": "shift_right",
}
_MACRO_NAMES = {"own_product": "clmul", "joined": "shr_pair"}
_BITWISE = ("xor", "and", "or", "and_not", "store")


def number(value: int, operation: str = "") -> str:
    """In hexadecimal where it is a pattern of bits."""
    if -(2**16) < signed(value) < 0:
        return f"(uint64_t){signed(value)}"
    value %= 2**64
    digits = f"{value:x}"
    is_pattern = operation in _BITWISE and (value < 256 or len(set(digits.strip("0"))) <= 2)
    if value < (10 if is_pattern else 2**20):
        return str(value)
    return f"0x{digits.zfill(16 if len(digits) == 15 else 0)}"


def call(name: str, args: Sequence[str]) -> str:
    return f"{name}({', '.join(args)})"


class Dialect:
    """C that is safe on any processor, and has no vectors. An architecture overrides that.

    It gathers the short names that its C has used, which last only to the end of a file.
    """

    guards_arithmetic = True
    states_alignment = False  # for processors that would otherwise load a word byte by byte
    attribute = ""  # for each function

    def __init__(self, unit: Unit) -> None:
        self.target, self.runtime = unit.target, unit.prefix
        self.aliases: dict[str, str] = {}  # of the runtime's names
        self.macros: dict[str, str] = {}  # what follows each name in its definition

    def short(self, name: str) -> str:
        """A name of the runtime's, without the prefix."""
        self.aliases[name] = f"{self.runtime}_{name}"
        return name

    def macro(self, name: str, parameters: str, body: str, meaning: str = "") -> str:
        self.macros[name] = f"({parameters}) {body}" + f" /* {meaning} */" * bool(meaning)
        return name

    def vector_name(self, name: str, size: int) -> str:
        """A vector that is narrower than the target's has its bits in the name."""
        if size == self.target.vector_size:
            return f"v{name}"
        return f"v{name}{'_' * name[-1].isdigit()}{8 * size}"

    def vector_type(self, size: int) -> str:
        raise self._lacks("vectors")

    def vector_load(self, size: int, address: str) -> str:
        raise self._lacks("vectors")

    def vector_zero(self, size: int) -> str:
        raise self._lacks("vectors")

    def vector_literal(self, constant: Constant) -> str | None:
        """None for one that is loaded from its table."""
        return None if any(constant.data) else self.vector_zero(constant.size)

    def intrinsic(self, op: Op, args: list[str]) -> str:
        """For an operation on vectors, or one on words that neither C nor the runtime has."""
        raise self._lacks(op.name)

    def _lacks(self, what: str) -> KernelError:
        return KernelError(f"the C of the target {self.target.name} has no {what}")

    def operator(self, op: Op) -> str:
        """The one between its operands, or "" if it is written otherwise."""
        return "" if op.size > 8 or self._is_guarded(op) else _OPERATORS.get(op.name, "")

    def is_infix(self, op: Op) -> bool:
        return bool(self.operator(op)) and not _steps_a_secret(op)

    def needs_brackets(self, op: Op, at: int, inner: Op) -> bool:
        """Around the C of `inner`, as the operand `at` of `op`."""
        if not self.is_infix(inner):
            return False
        if not (outer := self.operator(op)):
            return op.name in ("not", "refill", "nth_generator")
        bare = _BARE_ON_THE_LEFT.get(outer, "") if at == 0 else "*" * (outer in "+-")
        return self.operator(inner) not in bare

    def _is_guarded(self, op: Op) -> bool:
        return op.name in _GUARDED and self.guards_arithmetic and any(map(is_secret, op.args))

    def expression(self, op: Op, args: list[str]) -> str:
        """`args` are C already: a memory operand is its address."""
        place = op.args[0]
        if op.name == "copy":
            return args[0]
        if op.name == "nth_generator":
            return f"(uint64_t)(uintptr_t)({args[0]} + {args[1]})"
        if op.size > 8:
            return self.compound(op, args) or self.intrinsic(op, args)
        if isinstance(place, Memory):
            return call(self.short(f"{op.name}{8 * place.size}"), args)
        if op.name == "is_below":
            return self._is_below(op, args)
        if op.name in _IN_RUNTIME:
            return call(self.short(op.name), args)
        would_be_int = op.name.startswith("sh") or all(isinstance(x, int) for x in op.args)
        left = "(uint64_t)" * (would_be_int and isinstance(place, int)) + args[0]
        if op.name == "not":
            return f"~{left}"
        if op.name not in _OPERATORS:
            return self.intrinsic(op, args)
        if self._is_guarded(op):
            text = self._guarded(op, args)
        else:
            text = f"{left} {_OPERATORS[op.name]} {args[1]}"
        return call(self.short("opaque"), [text]) if _steps_a_secret(op) else text

    def _is_below(self, op: Op, args: list[str]) -> str:
        def defined(name: str, parameters: str, b: str) -> str:
            guarded = self.guards_arithmetic
            difference = (
                call(self.short("subtract"), ["a", b]) if guarded else f"(uint64_t)(a) - ({b})"
            )
            body = f"({self.short('opaque')}({difference}) >> 63)"
            return self.macro(name, parameters, body, "1 or 0, for numbers below 2^63")

        if op.args[1] == 1:
            return call(defined("is_zero", "a", "1"), args[:1])
        return call(defined("is_below", "a, b", "b"), args)

    def _guarded(self, op: Op, args: list[str]) -> str:
        if op.name == "mul" and not all(map(is_secret, op.args)):
            secret_first = args if is_secret(op.args[0]) else args[::-1]
            return call(self.short("multiply_by_public"), secret_first)
        return call(self.short(_GUARDED[op.name]), args)

    def compound(self, op: Op, args: list[str]) -> str | None:
        """An idiom on vectors, as a macro."""

        def step(name: str, first: str, second: str, *numbers: int) -> str:
            plain = Op(name, None, (op.args[0], op.args[0], *numbers), op.size)
            return self.intrinsic(plain, [first, second, *map(str, numbers)])

        def shift(name: str, vector: str, count: str) -> str:
            return self.intrinsic(Op(name, None, (op.args[0], 1), op.size), [vector, count])

        if op.name == "choose":
            body = step("xor", "b", step("and", step("xor", "b", "a"), "mask"))
            definition = "mask, a, b", body, "mask ? a : b"
        elif op.name == "joined":
            body = step("or", shift("shr", "low", "n"), shift("shl", "high", "64 - (n)"))
            definition = "low, high, n", body, "in each word, high:low >> n"
        elif op.name == "swap_bits":
            lowered = step("and", shift("shr", "a", "n"), "mask")
            body = step("or", lowered, shift("shl", step("and", "a", "mask"), "n"))
            definition = "a, n, mask", body, ""
        elif op.name == "own_product":
            definition = "a", step("clmul", "a", "a", 0x10), "low word by high"
        elif op.name == "xor" and len(args) > 2:
            letters = "abcdef"[: len(args)]
            body = "a"
            for letter in letters[1:]:
                body = step("xor", body, letter)
            definition = ", ".join(letters), body, ""
        else:
            return None
        name = f"xor{len(args)}" if op.name == "xor" else _MACRO_NAMES.get(op.name, op.name)
        return call(self.macro(self.vector_name(name, op.size), *definition), args)


def _steps_a_secret(op: Op) -> bool:
    """A compiler may count a loop, or form addresses, with a secret that moves by public steps."""
    return op.name in ("add", "sub") and is_secret(op.args[0]) != is_secret(op.args[1])
