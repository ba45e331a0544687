"""Names a function's locals. A name serves again once its value is dead, so numbers stay low."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, count

from fwgen.backends.c_statements import Statements
from fwgen.ir.program import Module, Node, Op, ops
from fwgen.ir.values import Memory, Value, Variable

MACROS_OF_PLATFORMS = {
    *("min", "max", "near", "far", "small", "linux", "unix", "sun", "mips", "vector", "pixel"),
    *("bool", "complex", "errno", "major", "minor", "hz"),
}
_LONGEST_BORROWED = 12  # characters of a buffer's name, for what is loaded from it
_FEW_NAMED = 20  # so many values that a kernel names alike are numbered in order
_ENDINGS = {"ices": "ex", "ies": "y", "ches": "ch", "ss": "ss", "_s": "_s", "bits": "bits", "s": ""}
_ROLES = {
    operation: role
    for role, operations in {
        "sum": ("xor", "add", "ternary"),
        "difference": ("sub",),
        "product": (
            *("mul", "mul_high", "mul_by_halves", "times_power"),
            *("clmul", "own_product", "field_product"),
        ),
        "kept": ("and", "and_not"),
        "merged": ("or",),
        "inverted": ("not",),
        "mask": ("mask_of", "equal", "equal_mask", "expand_mask", "sar", "test"),
        "chosen": ("choose", "blend"),
        "least": ("min",),
        "most": ("max",),
        "count": ("popcount",),
        "shifted": (
            *("shl", "shr", "shl_by", "shr_by", "shl_by_secret", "shr_by_secret"),
            *("funnel", "funnel_by", "joined", "rotate_right"),
        ),
        "repeated": ("repeat",),
        "swapped": ("swap_bits",),
        "flag": ("is_below",),
        "mapped": ("affine", "shuffle_bytes"),
        "state": ("aes_round", "aes_last_round"),
        "moved": (
            *("unpack_low", "unpack_high", "align_bytes", "align_words", "select_lanes"),
            *("permute", "permute_lanes", "permute_two", "compress", "byte_swap", "reverse"),
        ),
    }.items()
    for operation in operations
}
# These give parts of their operands, and so keep a name that the operands share.
_KEEPING = ("chosen", "least", "most", "moved")


def fresh(wish: str, taken: set[str], *, numbered: bool = False) -> str:
    """Adds the name to those taken."""
    stem = wish + "_" * wish[-1].isdigit()
    choices = chain([] if numbered else [wish], (f"{stem}{n}" for n in count(not numbered)))
    name = next(choice for choice in choices if choice not in taken)
    taken.add(name)
    return name


@dataclass(eq=False)
class _Local:
    wish: str
    type: str
    values: list[Value]  # that it holds, in turn
    busy_until: int  # the last statement of its block that reads it


class Locals:
    """`declared` are the values whose statement declares their name."""

    def __init__(
        self,
        statements: Statements,
        module: Module,
        type_of: Callable[[Value], str],
        taken: set[str],
    ) -> None:
        self.names: dict[Value, str] = {}
        self.declared: set[Value] = set()
        self._statements, self._type_of = statements, type_of
        self._wishes = dict(_destinations([*statements.body, *statements.nested.values()], module))
        self._name_block(statements.body, taken)

    def _name_block(self, body: list[Node], outer: set[str]) -> None:
        taken, own = set(outer), self._locals_of(body)
        rivals = Counter(local.wish for local in own)
        for local in own:
            numbered = rivals[local.wish] > 1 or local.wish in outer
            self.names |= dict.fromkeys(local.values, fresh(local.wish, taken, numbered=numbered))
            self.declared.add(local.values[0])
        visible = set(outer)
        for node in body:
            if isinstance(node, Op):
                visible.add(self.names.get(node.result, "") if node.result else "")
                continue
            inner = set(visible)
            if node.kind == "for" and node.test:
                self.names[node.test.left] = _counter_name(node.test.left.name, inner)
            self._name_block(node.body, inner)

    def _locals_of(self, body: list[Node]) -> list[_Local]:
        reads = [list(self._statements.reads(node)) for node in body]
        last_read = {value: at for at, values in enumerate(reads) for value in values}
        kinds: dict[tuple[str, str], list[_Local]] = {}
        named = Counter(op.result.name for op in body if isinstance(op, Op) and op.result)
        placed: set[Value] = set()
        for at, op in enumerate(body):
            if not isinstance(op, Op) or not (value := op.result):
                continue
            if isinstance(value, Variable):
                if value in self.names or value in placed:
                    continue
            elif value not in last_read:  # the result of a call
                continue
            placed.add(value)
            wish, kind = self._wish(value, op), self._type_of(value)
            alike = kinds.setdefault((wish, kind), [])
            free = [each for each in alike if each.busy_until <= at]
            if value.name and named[value.name] <= _FEW_NAMED:
                free = [each for each in free if each.busy_until == at]
            if not free or isinstance(value, Variable):
                alike.append(local := _Local(wish, kind, [], at))
            else:
                local = next((each for each in free if each.busy_until == at), free[0])
            local.values.append(value)
            local.busy_until = len(body) if isinstance(value, Variable) else last_read[value]
        return [local for alike in kinds.values() for local in alike]

    def _wish(self, value: Value, op: Op) -> str:
        given = op.name != "mask_of" and self._wishes.get(value)
        self._wishes[value] = value.name or given or self._described(op)
        return self._wishes[value]

    def _described(self, op: Op) -> str:
        if isinstance(place := op.args[0], Memory):
            name = place.buffer.name
            return _singular(name) if len(name) <= _LONGEST_BORROWED else "loaded"
        role, nested = _ROLES.get(op.name, "bits"), self._statements.nested
        if role in _KEEPING:
            parts = (arg for arg in op.args[op.name == "choose" :] if isinstance(arg, Value))
            names = {
                self._described(nested[part]) if part in nested else self._wishes.get(part, "")
                for part in parts
            }
            if len(names := names - {""}) == 1:
                return names.pop()
        return role


def _singular(name: str) -> str:
    for plural, singular in _ENDINGS.items():
        if name.endswith(plural) and name != plural:
            return name.removesuffix(plural) + singular
    return name


def _destinations(body: list[Node], module: Module) -> Iterator[tuple[Value, str]]:
    """The names that values have from where they go."""
    for op in ops(body):
        for arg in op.args:
            if isinstance(arg, Memory) and arg.index:
                yield arg.index, "at"
        if op.name == "call":
            for parameter, arg in zip(module.functions[op.text].parameters, op.args, strict=True):
                if isinstance(arg, Value):
                    yield arg, parameter.name
        elif isinstance(op.result, Variable) and isinstance(op.args[0], Value):
            yield op.args[0], f"new_{op.result.name}"


def _counter_name(wish: str, taken: set[str]) -> str:
    letters = (letter for letter in "ijkl" if letter not in taken)
    return fresh(next(letters, wish) if wish == "i" else wish, taken)
