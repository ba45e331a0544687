"""Rewrites a function into the shapes that a person would write in C. Its work stays the same.

The result is only for printing, since it has operations that the IR lacks:

    choose       (mask, where it is set, where it is clear)
    not          (value)
    is_below     (a, b): the top bit of a - b, one of which is secret
    joined       (low, high, count): each word of low shifted right, with high's bits coming in
    swap_bits    (vector, count, mask): exchanges the mask's bits with those `count` above them
    xor          of up to six vectors, from the left
    own_product  (vector): in each 128-bit lane, the carry-less product of its two words
    store        whose text is FILL: (memory of any size, the byte that fills it)
"""

from collections import Counter
from dataclasses import replace

from fwgen.arithmetic import round_up
from fwgen.backends.c_values import signed, with_fewer_values, with_numbers
from fwgen.ir.program import Function, Node, Op, Region, map_runs, nodes, use_counts
from fwgen.ir.secrecy import is_secret
from fwgen.ir.values import Constant, Memory, Operand, Value

FILL = "fill"
_MOST_TERMS = 6
_LOW_BY_HIGH = 0x10  # of clmul
_LEAST_FILL = 5  # stores
_WIDEST_FILL = 16  # bytes in each; wider stores are quicker than memset


def with_idioms(function: Function) -> Function:
    body = _straightened(function.body)
    uses = use_counts(body)
    body = map_runs(body, lambda run: _with_compounds(run, uses))
    return replace(function, body=_with_fills(with_fewer_values(replace(function, body=body))))


def may_fill(function: Function) -> bool:
    body = with_numbers(_straightened(function.body))
    return sum(bool(_filled(node)) for node in nodes(body)) >= _LEAST_FILL


def _straightened(body: list[Node]) -> list[Node]:
    """Without the regions that run once, or the loops that never do. C cannot pin an order."""
    result: list[Node] = []
    for node in body:
        if isinstance(node, Op):
            result.append(node)
        elif node.test is None:
            result += _straightened(node.body)
        elif node.kind == "for" and node.test.right in range(1, node.step + 1):
            result += [Op("copy", node.test.left, (0,)), *_straightened(node.body)]
        elif node.kind != "for" or node.test.right != 0:
            result.append(replace(node, body=_straightened(node.body)))
    return result


def _with_compounds(run: list[Op], uses: Counter[Value]) -> list[Op]:
    """What an idiom absorbs stays in the run, unused."""
    private: dict[Operand, Op] = {}
    result = []
    for original in run:
        idioms = (find(original, private) for find in (_choice, _joined, _swap, _other_idiom))
        op = next(filter(None, idioms), original)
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


def _joined(op: Op, private: dict[Operand, Op]) -> Op | None:
    for first, second in _both_orders(op, "or") if op.size > 8 else ():
        match private.get(first), private.get(second):
            case Op("shr", _, (low, int(n)), _, 64), Op("shl", _, (high, int(m)), _, 64):
                if n + m == 64:
                    return replace(op, name="joined", args=(low, high, n), lane=64)
    return None


def _swap(op: Op, private: dict[Operand, Op]) -> Op | None:
    for first, second in _both_orders(op, "or") if op.size > 8 else ():
        for lowered, mask in _both_orders(private.get(first), "and"):
            match private.get(lowered), private.get(second):
                case Op("shr", _, (vector, n), _, 64), Op("shl", _, (kept, m), _, 64):
                    if n == m and (vector, mask) in _both_orders(private.get(kept), "and"):
                        return replace(op, name="swap_bits", args=(vector, n, mask), lane=64)
    return None


def _other_idiom(op: Op, private: dict[Operand, Op]) -> Op | None:
    if op.name == "shr" and op.size == 8 and op.args[1] == 63:
        inner = private.get(op.args[0])
        if inner and inner.name == "sub" and any(map(is_secret, inner.args)):
            return replace(op, name="is_below", args=inner.args)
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


def _with_fills(body: list[Node]) -> list[Node]:
    """A row of stores of one byte becomes a fill."""
    result: list[Node] = []
    row: list[Node] = []
    whole: tuple[Memory, int] | None = None
    body = [replace(x, body=_with_fills(x.body)) if isinstance(x, Region) else x for x in body]
    for node in [*body, None]:
        part = _filled(node)
        if node and part and whole and _continues(whole, part):
            whole = whole[0].part(0, whole[0].size + part[0].size), part[1]
            row.append(node)
            continue
        result += [Op("store", None, whole, text=FILL)] if whole and _is_long(row) else row
        row, whole = [node] if node else [], part
    return result


def _is_long(row: list[Node]) -> bool:
    return len(row) >= _LEAST_FILL or any(isinstance(node, Region) for node in row)


def _filled(op: Node | None) -> tuple[Memory, int] | None:
    """Where a store, or a loop of them, puts copies of one byte, and which."""
    if isinstance(op, Region):
        return _filled_by_loop(op)
    if op is None or op.name != "store" or op.size > _WIDEST_FILL:
        return None
    place, value = op.args
    if not isinstance(place, Memory):
        return None
    if isinstance(value, int):
        data = (value % 256**place.size).to_bytes(place.size)
    else:
        data = value.data if isinstance(value, Constant) else b""
    return (place, data[0]) if len(set(data)) == 1 else None


def _filled_by_loop(loop: Region) -> tuple[Memory, int] | None:
    parts = [part for node in loop.body if (part := _filled(node))]
    if loop.kind != "for" or not loop.test or not parts or len(parts) < len(loop.body):
        return None
    (first, byte), stop = parts[0], loop.test.right
    is_row = all(map(_continues, parts, parts[1:])) and (first.index, first.scale) == (
        loop.test.left,
        1,
    )
    if not is_row or not isinstance(stop, int) or sum(p.size for p, _ in parts) != loop.step:
        return None
    return replace(first, index=None, size=round_up(stop, loop.step)), byte


def _continues(first: tuple[Memory, int], second: tuple[Memory, int]) -> bool:
    return second == (first[0].part(first[0].size, second[0].size), first[1])
