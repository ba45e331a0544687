"""Rids a function of the copies and variables that only its assembly needs. For printing."""

from collections import Counter, defaultdict
from dataclasses import replace

from fwgen.ir.program import Function, Node, Op, Region, map_ops, nodes, ops, use_counts
from fwgen.ir.semantics import DEFINITIONS
from fwgen.ir.values import Memory, Operand, Value, Variable
from fwgen.passes.liveness import Liveness
from fwgen.passes.simplify import drop_unused

_FOLDED = ("xor", "and", "or", "add", "sub", "mul", "shl", "shr")


def with_fewer_values(function: Function) -> list[Node]:
    """Afterwards an address may have any scale, and any operand or result may be a variable."""
    body = _without_copies(replace(function, body=with_numbers(function.body)))
    return _assigned_at_once(replace(function, body=drop_unused(body)))


def with_numbers(body: list[Node]) -> list[Node]:
    """Write numbers, and the multiples of a counter that are addresses, where they are used."""
    body = drop_unused(_Folder(counters(body)).block(body))
    uses = use_counts(body)
    return drop_unused(map_ops(body, lambda op: [op] * (not _sets_in_vain(op, uses))))


def counters(body: list[Node]) -> set[Value]:
    regions = (node for node in nodes(body) if isinstance(node, Region))
    return {region.test.left for region in regions if region.kind == "for" and region.test}


def signed(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def _sets_in_vain(op: Op, uses: Counter[Value]) -> bool:
    return isinstance(op.result, Variable) and not uses[op.result]


class _Folder:
    def __init__(self, counting: set[Value]) -> None:
        self.counting = counting
        self.numbers: dict[Operand | None, int] = {}  # a variable's, at this point
        self.multiples: dict[Value | None, tuple[Value, int]] = {}

    def block(self, body: list[Node]) -> list[Node]:
        result: list[Node] = []
        for node in body:
            if isinstance(node, Op):
                result.append(self._folded(node))
                continue
            self._forget_changes(node)
            result.append(replace(node, body=self.block(node.body)))
            self._forget_changes(node)
        return result

    def _forget_changes(self, region: Region) -> None:
        for op in ops(region.body):
            self.numbers.pop(op.result, None)

    def _folded(self, original: Op) -> Op:
        op = original.with_args(*(self._operand(arg, original) for arg in original.args))
        self.numbers.pop(op.result, None)
        if op.size > 8:
            return op
        match op.name, op.args:
            case name, (int(a), int(b)) if name in _FOLDED:
                self.numbers[op.result] = DEFINITIONS[name](8, 64, a % 2**64, b % 2**64)
            case "copy", (int(number),):
                self.numbers[op.result] = number
            case "add", (0, other) | (other, 0):
                return self._folded(replace(op, name="copy", args=(other,)))
            case "copy", (Value() as multiple,) if op.pure and multiple in self.multiples:
                self.multiples[op.result] = self.multiples[multiple]
            case "mul", (Value() as counter, int(factor)) if counter in self.counting:
                self.multiples[op.result] = counter, signed(factor)
            case "shl", (Value() as counter, int(count)) if counter in self.counting:
                self.multiples[op.result] = counter, signed(1 << count)
        return op

    def _operand(self, arg: Operand, user: Op) -> Operand:
        if not isinstance(arg, Memory):
            return self.numbers.get(arg, arg) if user.size == 8 else arg
        if arg.index in self.numbers:
            offset = arg.offset + signed(self.numbers[arg.index]) * arg.scale
            return replace(arg, offset=offset, index=None, scale=1)
        if arg.index in self.multiples:
            counter, factor = self.multiples[arg.index]
            return arg.indexed(counter, factor * arg.scale)
        return arg


def _without_copies(function: Function) -> list[Node]:
    """Read the original in place of a copy, unless it changes while the copy is needed."""
    liveness = Liveness(function)
    changes = _changes(function, liveness)
    originals: dict[Value, Value] = {}
    for op in ops(function.body):
        if op.name == "copy" and op.pure and op.result and isinstance(op.args[0], Value):
            original = op.args[0]
            life = range(liveness.start[op], liveness.last_use(op.result))
            if original not in originals and not any(at in life for at in changes[original]):
                originals[op.result] = original
    return _renamed(function.body, originals)


def _assigned_at_once(function: Function) -> list[Node]:
    """Compute a value in the variable that it is for, if that is idle from then on."""
    liveness = Liveness(function)
    changes = _changes(function, liveness)
    homes: dict[Value, Value] = {}
    busy_until: dict[Value, int] = defaultdict(int)
    regions = (node.body for node in nodes(function.body) if isinstance(node, Region))
    own = [[op for op in body if isinstance(op, Op)] for body in (function.body, *regions)]
    block_of = {op.result: n for n, block in enumerate(own) for op in block if op.pure}
    for n, block in enumerate(own):
        for op in block:
            variable, value = op.result, op.args[0] if op.args else None
            if not isinstance(variable, Variable) or not isinstance(value, Value):
                continue
            if block_of.get(value) != n or value.name or value in homes:
                continue
            birth, now, end = liveness.birth(value), liveness.start[op], liveness.last_use(value)
            is_read = (liveness.next_use(variable, birth) or now) < now
            is_changed = any(birth < at < end and at != now for at in changes[variable])
            is_shared = busy_until[variable] > birth
            if not (is_read or is_changed or is_shared) and value.secret == variable.secret:
                homes[value], busy_until[variable] = variable, max(end, busy_until[variable])
    body = map_ops(
        function.body,
        lambda op: [replace(op, result=op.result and homes.get(op.result, op.result))],
    )
    return _renamed(body, homes)


def _changes(function: Function, liveness: Liveness) -> dict[Value, list[int]]:
    changes: dict[Value, list[int]] = defaultdict(list)
    for op in ops(function.body):
        if isinstance(op.result, Variable):
            changes[op.result].append(liveness.start[op])
    return changes


def _renamed(body: list[Node], names: dict[Value, Value]) -> list[Node]:
    """Without the copies of a variable to itself that this makes."""

    def rename(original: Op) -> list[Op]:
        op = original.renamed(names)
        return [] if op.name == "copy" and op.args == (op.result,) else [op]

    return map_ops(body, rename, lambda region: region.test and region.test.renamed(names))
