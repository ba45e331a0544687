"""Names for the places in a routine of assembly, from what its loops count or do."""

from collections.abc import Container
from itertools import chain, count

from fwgen.ir.program import Region, ops
from fwgen.ir.values import Memory

_PLAIN_COUNTERS = ("", "i", "at", "x", "y")


class Labels:
    """Tell it of each region in their order. No two routines get the same name."""

    def __init__(self, routine: str) -> None:
        self._routine = routine
        self._taken: set[str] = set()

    def around(self, region: Region) -> tuple[str, str]:
        """For the start of its body, and for what follows it."""
        subject = "" if region.subject in _PLAIN_COUNTERS else region.subject.removesuffix("_at")
        if subject:
            name = f"{'each' if region.kind == 'for' else region.kind}_{subject}"
        else:
            name = _work_of(region) if region.repeats else "if"
        name = unused(name, self._taken)
        self._taken.add(name)
        return f"{self._routine}__{name}", f"{self._routine}__{name}__end"


def _work_of(loop: Region) -> str:
    """Its last call, or else the last buffer that it writes, or else the first that it reads."""
    meant = [op.origin for op in ops(loop.body) if op.origin]  # without the spills
    calls = [f"call_{op.text}" for op in meant if op.name == "call"]
    places = [(op.name, x.buffer.name) for op in meant for x in op.args if isinstance(x, Memory)]
    written = [f"write_{buffer}" for name, buffer in places if name == "store"]
    return [*calls[-1:], *written[-1:], *(f"read_{buffer}" for _, buffer in places), "loop"][0]


def unused(wish: str, taken: Container[str]) -> str:
    numbered = (f"{wish}_{number}" for number in count(2))
    return next(name for name in chain([wish], numbered) if name not in taken)
