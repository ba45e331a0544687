"""Rewrites a function into the shapes that a person would write in C. Its work stays the same.

The result is only for printing, since it has operations that the IR lacks:

    choose       (mask, where it is set, where it is clear)
    not          (value)
    xor          of up to four vectors, from the left
    own_product  (vector): in each 128-bit lane, the carry-less product of its two words
    store        whose text is FILL: (memory of any size, the byte that fills it)

An address may have any scale, and any operand or result may be a variable.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from fwgen.ir.program import (
    Function,
    Node,
    Op,
    Region,
    map_ops,
    map_runs,
    nodes,
    ops,
    use_counts,
)
from fwgen.ir.semantics import DEFINITIONS
from fwgen.ir.values import Constant, Memory, Operand, Value, Variable
from fwgen.passes.liveness import Liveness
from fwgen.passes.simplify import drop_unused

FILL = "fill"
_FOLDED = ("xor", "and", "or", "add", "sub", "mul", "shl", "shr")
_MOST_TERMS = 4
_LOW_BY_HIGH = 0x10  # of clmul
_LEAST_FILL = 5  # stores
_WIDEST_FILL = 16  # bytes in each; wider stores are quicker than memset


def with_idioms(function: Function) -> Function:
    body = _unpinned(function.body)
    uses = use_counts(body)
    body = map_runs(body, lambda run: _with_compounds(run, uses))
    body = _without_copies(replace(function, body=drop_unused(_with_numbers(body))))
    body = _assigned_at_once(replace(function, body=drop_unused(body)))
    return replace(function, body=_with_fills(body))


def may_fill(function: Function) -> bool:
    body = drop_unused(_with_numbers(_unpinned(function.body)))
    return sum(bool(_filled(node)) for node in body) >= _LEAST_FILL


def counters(body: list[Node]) -> set[Value]:
    regions = (node for node in nodes(body) if isinstance(node, Region))
    return {region.test.left for region in regions if region.kind == "for" and region.test}


def signed(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def _unpinned(body: list[Node]) -> list[Node]:
    """C cannot pin an order."""
    result: list[Node] = []
    for node in body:
        if isinstance(node, Op):
            result.append(node)
        elif node.test:
            result.append(replace(node, body=_unpinned(node.body)))
        else:
            result += _unpinned(node.body)
    return result


def _with_compounds(run: list[Op], uses: Counter[Value]) -> list[Op]:
    """What an idiom absorbs stays in the run, unused."""
    private: dict[Operand, Op] = {}
    result = []
    for original in run:
        op = _choice(original, private) or _other_idiom(original) or original
        if op.result and uses[op.result] == 1 and not op.result.name:
            private[op.result] = op
        result.append(op)
    for at, op in enumerate(result):
        if op.name == "xor" and op.size > 8 and op.result:
            result[at] = longer = _longer_sum(op, private)
            if op.result in private:
                private[op.result] = longer
    return result


def _both_orders(op: Op | None, name: str) -> list[tuple[Operand, ...]]:
    return [op.args, op.args[::-1]] if op and op.name == name else []


def _choice(op: Op, private: dict[Operand, Op]) -> Op | None:
    for clear, change in _both_orders(op, "xor"):
        for difference, mask in _both_orders(private.get(change), "and"):
            for same, chosen in _both_orders(private.get(difference), "xor"):
                if same is clear and not _is_constant(mask):
                    return replace(op, name="choose", args=(mask, chosen, clear))
    return None


def _is_constant(operand: Operand) -> bool:
    return isinstance(operand, int | Constant)


def _other_idiom(op: Op) -> Op | None:
    if op.name == "clmul" and op.args[1:] == (op.args[0], _LOW_BY_HIGH):
        return replace(op, name="own_product", args=op.args[:1])
    if op.name == "xor" and isinstance(op.args[1], int) and signed(op.args[1]) == -1:
        return replace(op, name="not", args=op.args[:1])
    return None


def _longer_sum(op: Op, private: dict[Operand, Op]) -> Op:
    for first, last in _both_orders(op, "xor"):
        inner = private.get(first)
        if inner and inner.name == "xor" and len(inner.args) < _MOST_TERMS:
            return op.with_args(*inner.args, last)
    return op


def _with_numbers(body: list[Node]) -> list[Node]:
    """Write numbers, and the multiples of a counter that are addresses, where they are used."""
    counting = counters(body)
    numbers: dict[Operand, int] = {}
    multiples: dict[Value | None, tuple[Value, int]] = {}

    def operand(arg: Operand, op: Op) -> Operand:
        if isinstance(arg, Memory) and arg.index in multiples:
            counter, factor = multiples[arg.index]
            return arg.indexed(counter, factor * arg.scale)
        return numbers.get(arg, arg) if op.size == 8 else arg

    def rewrite(original: Op) -> list[Op]:
        op = original.with_args(*(operand(arg, original) for arg in original.args))
        match op.name, op.args:
            case name, (int(a), int(b)) if name in _FOLDED and op.result:
                numbers[op.result] = DEFINITIONS[name](8, 64, a % 2**64, b % 2**64)
            case "copy", (int(number),) if op.result and op.pure:
                numbers[op.result] = number
            case "mul", (Value() as counter, int(factor)) if counter in counting:
                multiples[op.result] = counter, signed(factor)
        return [op]

    return map_ops(body, rewrite)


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


def _with_fills(body: list[Node]) -> list[Node]:
    """Outside loops, a row of stores of one byte becomes a fill."""
    result: list[Node] = []
    row: list[Node] = []
    whole: tuple[Memory, int] | None = None
    for node in [*body, None]:
        part = _filled(node)
        if node and part and whole and _continues(whole, part):
            whole = whole[0].part(0, whole[0].size + part[0].size), part[1]
            row.append(node)
            continue
        result += (
            [Op("store", None, whole, text=FILL)] if whole and len(row) >= _LEAST_FILL else row
        )
        row, whole = [node] if node else [], part
    return result


def _filled(op: Node | None) -> tuple[Memory, int] | None:
    """Where a store puts copies of one byte, and which."""
    if not isinstance(op, Op) or op.name != "store" or op.size > _WIDEST_FILL:
        return None
    place, value = op.args
    if not isinstance(place, Memory):
        return None
    if isinstance(value, int):
        data = (value % 256**place.size).to_bytes(place.size)
    else:
        data = value.data if isinstance(value, Constant) else b""
    return (place, data[0]) if len(set(data)) == 1 else None


def _continues(first: tuple[Memory, int], second: tuple[Memory, int]) -> bool:
    return second == (first[0].part(first[0].size, second[0].size), first[1])
