"""Makes statements of operations: a short value that is used once is written where it is used."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from fwgen.ir.program import Function, Node, Op, Region, use_counts
from fwgen.ir.values import Memory, Value, Variable

_LONGEST = 88  # characters of an expression
_LONGEST_SUM = 250  # of one whose terms can each have a line
_DEEPEST = 4  # calls within each other, but for loads and stores

# The length of an operation's C, given those of the values that are written within it.
Measure = Callable[[Op, dict[Value, int]], int]


@dataclass(frozen=True)
class Statements:
    """A function's body without the operations that are `nested` in others."""

    body: list[Node]
    nested: dict[Value, Op]

    def reads(self, node: Node) -> Iterator[Value]:
        """The values that a statement names, in the order written. A region has its body's too."""
        for value in node.inputs():
            yield from self.reads(self.nested[value]) if value in self.nested else [value]
        for inner in node.body if isinstance(node, Region) else ():
            yield from self.reads(inner)


def statements_of(
    function: Function, measure: Measure, is_infix: Callable[[Op], bool]
) -> Statements:
    nester = _Nester(function, measure, is_infix)
    return Statements(nester.block(function.body), nester.nested)


@dataclass(frozen=True)
class _Expression:
    """`sources` are the memory and the variables that it reads."""

    op: Op
    length: int
    depth: int
    sources: list[Memory | Variable]

    def is_changed_by(self, op: Op) -> bool:
        if isinstance(op.result, Variable):
            return op.result in self.sources
        place = op.args[0] if op.name == "store" else None
        if not isinstance(place, Memory):
            return True
        return any(isinstance(each, Memory) and each.overlaps(place) for each in self.sources)


class _Nester:
    def __init__(
        self, function: Function, measure: Measure, is_infix: Callable[[Op], bool]
    ) -> None:
        self.uses = use_counts(function.body)
        self.measure, self.is_infix = measure, is_infix
        self.nested: dict[Value, Op] = {}
        self.waiting: dict[Value, _Expression] = {}  # those that may still be evaluated later

    def block(self, body: list[Node]) -> list[Node]:
        result: list[Node] = []
        for node in body:
            if isinstance(node, Op):
                self._add(node)
                result.append(node)
            else:
                self.waiting = {}
                result.append(replace(node, body=self.block(node.body)))
        self.waiting = {}
        return [
            each for each in result if not (isinstance(each, Op) and each.result in self.nested)
        ]

    def _add(self, op: Op) -> None:
        whole = self._with_operands(op)
        if not op.pure:
            self.waiting = {
                value: each for value, each in self.waiting.items() if not each.is_changed_by(op)
            }
        elif op.result and self.uses[op.result] == 1 and not op.result.name:
            self.waiting[op.result] = whole

    def _with_operands(self, op: Op) -> _Expression:
        """Take in those that are waiting, and leave out the longest until the rest fit."""
        inputs = op.inputs()
        own = int(op.name not in ("load", "store", "copy", "call") and not self.is_infix(op))
        parts = {value: self.waiting.pop(value) for value in inputs if value in self.waiting}
        parts = {value: part for value, part in parts.items() if part.depth + own <= _DEEPEST}
        while True:
            length = self.measure(op, {value: part.length for value, part in parts.items()})
            computed = [value for value, part in parts.items() if part.op.name != "load"]
            if (
                length <= (_LONGEST_SUM if op.name == "xor" and op.args[2:] else _LONGEST)
                or not computed
            ):
                break
            del parts[max(computed, key=lambda value: parts[value].length)]
        self.nested |= {value: part.op for value, part in parts.items()}
        sources: list[Memory | Variable] = [x for x in inputs if isinstance(x, Variable)]
        sources += (arg for arg in op.args if isinstance(arg, Memory))
        sources += (source for part in parts.values() for source in part.sources)
        depth = own + max((part.depth for part in parts.values()), default=0)
        return _Expression(op, length, depth, sources)
