"""Orders each straight run so that few values are live at once.

Processors reorder for latency themselves; what they cannot undo is a spill. So each operation is
placed when something needs it, or earlier if that frees a register.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from fwgen.ir.program import Function, Op, map_runs, use_counts
from fwgen.ir.values import Memory, Value, Variable


def schedule(function: Function) -> Function:
    uses = use_counts(function.body)
    return replace(function, body=map_runs(function.body, lambda run: _best_order(run, uses)))


def _best_order(run: list[Op], uses: Counter[Value]) -> list[Op]:
    """Try two orders of demand: the kernel's own, and that of the run's stores."""
    if len(run) < 3:
        return run
    needs = _dependencies(run)
    as_written = [op for op in run if op.name != "load"]
    by_stores = [op for op in run if not op.pure]
    trials = [_Placement(needs, uses, [*demand, *run]) for demand in (as_written, by_stores)]
    return min(trials, key=lambda trial: trial.peak).order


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
        self.live = self.peak = 0
        for op in demand:
            self._place_with_needs(op)
        self.order = list(self.placed)

    def _missing(self, op: Op) -> Op | None:
        return next((need for need in self.needs[op] if need not in self.placed), None)

    def _place_with_needs(self, wanted: Op) -> None:
        stack = [wanted]
        while stack:
            if stack[-1] in self.placed:
                stack.pop()
            elif missing := self._missing(stack[-1]):
                stack.append(missing)
            else:
                self._place_and_follow(stack.pop())

    def _place_and_follow(self, first: Op) -> None:
        """Place an operation, then every neighbour that is ready and ends a value's life."""
        candidates = [first]
        while candidates:
            op = candidates.pop()
            if op in self.placed or (op is not first and not self._frees_a_register(op)):
                continue
            self.placed[op] = None
            self.live += op.result in self.remaining
            for value in op.inputs():
                if value in self.remaining:
                    self.remaining[value] -= 1
                    self.live -= self.remaining[value] == 0
            self.peak = max(self.peak, self.live)
            for touched in (*op.inputs(), op.result):
                if touched in self.remaining:
                    candidates += reversed(self.users[touched])

    def _frees_a_register(self, op: Op) -> bool:
        if self._missing(op):
            return False
        inputs = list(op.inputs())
        return any(self.remaining.get(value) == inputs.count(value) for value in inputs)
