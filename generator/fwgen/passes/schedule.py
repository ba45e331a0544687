"""Orders each straight run so that few values are live at once.

Processors reorder for latency themselves; what they cannot undo is a spill. So each operation is
placed when a store needs it, or earlier if that frees a register or keeps the multiplier busy.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace

from fwgen.ir.program import Function, Op, map_runs, use_counts
from fwgen.ir.values import Memory, Value, Variable

_SCARCE = "clmul"  # issues once in two cycles, when logic issues four times in one
_SCARCE_GAP, _SCARCE_LEAD = 3, 3


def schedule(function: Function) -> Function:
    uses = use_counts(function.body)
    return replace(function, body=map_runs(function.body, lambda run: _order(run, uses)))


def _order(run: list[Op], uses: Counter[Value]) -> list[Op]:
    if len(run) < 2:
        return run
    needs = _dependencies(run)
    by_stores = [op for op in run if not op.pure]
    return _paced(_Placement(needs, uses, [*by_stores, *run]).order, needs)


def _paced(order: list[Op], needs: dict[Op, list[Op]]) -> list[Op]:
    """Pull multiplications forward into long stretches without one, a few at a time."""
    placed: dict[Op, None] = {}
    waiting = deque(op for op in order if op.name == _SCARCE)
    lead = last = 0
    for op in order:
        if op in placed:
            lead -= op.name == _SCARCE
            continue
        if (
            waiting
            and waiting[0] is not op
            and len(placed) - last >= _SCARCE_GAP
            and lead < _SCARCE_LEAD
        ):
            for needed in _with_needs(waiting.popleft(), needs, placed):
                placed[needed] = None
            lead, last = lead + 1, len(placed)
        placed[op] = None
        if waiting and waiting[0] is op:
            waiting.popleft()
            last = len(placed)
    return list(placed)


def _with_needs(wanted: Op, needs: dict[Op, list[Op]], placed: dict[Op, None]) -> Iterator[Op]:
    """What is still to be placed for an operation, and then itself. The caller places each."""
    stack = [wanted]
    while stack:
        if stack[-1] in placed:
            stack.pop()
        elif missing := next((need for need in needs[stack[-1]] if need not in placed), None):
            stack.append(missing)
        else:
            yield stack.pop()


def _dependencies(run: list[Op]) -> dict[Op, list[Op]]:
    """What must come before each operation: its inputs, and conflicting accesses."""
    needs: dict[Op, list[Op]] = {}
    producer: dict[Value, Op] = {}
    variable_accesses: dict[Value, Op] = {}
    reads: list[tuple[Memory, Op]] = []
    writes: list[tuple[Memory, Op]] = []
    for op in run:
        before = [producer[value] for value in op.inputs() if value in producer]
        for value in (op.args[0], op.result):
            if isinstance(value, Variable):
                before += [variable_accesses[value]] if value in variable_accesses else []
                variable_accesses[value] = op
        if isinstance(place := op.args[0], Memory):
            earlier = writes + reads if op.name == "store" else writes
            before += [other for memory, other in earlier if memory.overlaps(place)]
            (writes if op.name == "store" else reads).append((place, op))
        needs[op] = list(dict.fromkeys(before))
        if op.result:
            producer[op.result] = op
    return needs


class _Placement:
    def __init__(self, needs: dict[Op, list[Op]], uses: Counter[Value], demand: list[Op]) -> None:
        self.needs = needs
        self.users: dict[Value, list[Op]] = defaultdict(list)
        for op in needs:
            for value in op.inputs():
                self.users[value].append(op)
        self.remaining = {op.result: uses[op.result] for op in needs if op.result and op.pure}
        self.placed: dict[Op, None] = {}
        for wanted in demand:
            for op in _with_needs(wanted, needs, self.placed):
                self._place_and_follow(op)
        self.order = list(self.placed)

    def _place_and_follow(self, first: Op) -> None:
        """Place an operation, then every neighbour that is ready and ends a value's life."""
        candidates = [first]
        while candidates:
            op = candidates.pop()
            if op in self.placed or (op is not first and not self._frees_a_register(op)):
                continue
            self.placed[op] = None
            inputs = op.inputs()
            for value in inputs:
                if value in self.remaining:
                    self.remaining[value] -= 1
            for touched in (*inputs, op.result):
                if touched in self.remaining:
                    candidates += reversed(self.users[touched])

    def _frees_a_register(self, op: Op) -> bool:
        if not all(map(self.placed.__contains__, self.needs[op])):
            return False
        inputs = op.inputs()
        return any(self.remaining.get(value) == inputs.count(value) for value in inputs)
