"""Reads what bench/kem and bench/run print, and keeps the least disturbed run of each size."""

import re
from typing import NamedTuple

_HEADING = re.compile(r"^r = (\d+), against liboqs.*$", re.MULTILINE)
_ROW = re.compile(
    r"^(\w+) +(\S+(?: --unroll full)?) +(\S+) +(\d+)(?: +(\d+) +[\d.]+x .*)?$", re.MULTILINE
)


class Subject(NamedTuple):
    bundle: str
    target: str
    kernel: str


class Times(NamedTuple):
    ours: int
    theirs: int | None

    @property
    def ratio(self) -> float | None:
        return self.theirs and self.theirs / self.ours


def least_disturbed(output: str) -> dict[Subject, Times]:
    """That is the run in which the peer was fastest, which does not favour us."""
    _, *parts = _HEADING.split(output)
    runs: dict[str, list[dict[Subject, Times]]] = {}
    for r, text in zip(parts[::2], parts[1::2], strict=True):
        run = {
            Subject(bundle, target, kernel): Times(int(ours), int(theirs) if theirs else None)
            for kernel, bundle, target, ours, theirs in _ROW.findall(text)
        }
        runs.setdefault(r, []).append(run)
    best = (min(own, key=_time_of_the_peer) for own in runs.values())
    found = {subject: times for run in best for subject, times in run.items()}
    if not found:
        raise SystemExit("the benchmark printed no row that can be read")
    return found


def _time_of_the_peer(run: dict[Subject, Times]) -> int:
    return sum(times.theirs or 0 for times in run.values())
