"""Makes each shuffle of bytes from shifts, interleavings, and the reversal of each lane's bytes."""

from collections import defaultdict
from dataclasses import replace
from functools import reduce
from operator import or_

from fwgen.ir.builder import Builder, ModuleBuilder
from fwgen.ir.expr import Expr
from fwgen.ir.program import Module, Op, map_ops
from fwgen.ir.values import Constant, KernelError, Value
from fwgen.targets import Target

_SIZE = 16
_FEW_DISTANCES = 2

Moves = dict[int, int]  # for each byte that is not zero, where it comes from


def lower_shuffles(module: Module, target: Target) -> Module:
    """The only shuffles left are reversals."""
    k = Builder(ModuleBuilder(target), shared=False)

    def expand(op: Op) -> list[Op]:
        if op.name != "shuffle_bytes":
            return [op]
        vector, picks = op.args
        if not isinstance(picks, Constant) or not isinstance(vector, Value):
            raise KernelError("the portable target shuffles only by constants")
        k.body = []
        moves = {to: pick % _SIZE for to, pick in enumerate(picks.data) if pick < 128}
        result = _moved(Expr(k, vector), moves).value
        steps = [step for step in k.body if isinstance(step, Op)]
        if steps and steps[-1].result is result:
            return [*steps[:-1], replace(steps[-1], result=op.result)]
        return [*steps, Op("copy", op.result, (result,), _SIZE)]

    return module.map(lambda function: replace(function, body=map_ops(function.body, expand)))


def _moved(vector: Expr, moves: Moves) -> Expr:
    k = vector.builder
    diagonals: dict[tuple[bool, int], list[int]] = defaultdict(list)
    for to, source in moves.items():
        diagonals[to // 8 != source // 8, to % 8 - source % 8].append(to)
    if len(diagonals) > _FEW_DISTANCES:
        for width in (4, 8, 16):
            if all(source == to ^ width - 1 for to, source in moves.items()):
                picks = k.constant("backwards", [to ^ width - 1 for to in range(_SIZE)])
                return _only(vector.apply("shuffle_bytes", picks), [*moves])
        for doublings in (1, 2, 3):
            if all(source == to >> doublings for to, source in moves.items()):
                for level in range(doublings):
                    vector = vector.view(8 << level).apply("unpack_low", vector)
                return _only(vector, [*moves])

    def along(crosses: bool, distance: int) -> Expr:
        words = vector.apply("align_bytes", vector, 8) if crosses else vector
        return words << 8 * distance if distance > 0 else words >> -8 * distance

    terms = [_only(along(*diagonal), kept) for diagonal, kept in diagonals.items()]
    return reduce(or_, terms, k.zero(_SIZE))


def _only(vector: Expr, kept: list[int]) -> Expr:
    mask = [255 * (at in kept) for at in range(_SIZE)]
    return vector if all(mask) else vector & vector.builder.constant("moved_bytes", mask)
