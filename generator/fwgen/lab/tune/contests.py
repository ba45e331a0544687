"""Shares a budget of time among knobs, and decides who wins. It measures nothing itself."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Literal, Protocol

from fwgen.lab.tune.knobs import Candidate, Knob, Settings

Verdict = Literal["won", "lost", "noise", "refused", "mismatch"]

MARGIN = 0.02  # where code happens to lie in memory is worth about this much
_SIGMAS = 3


class Measurer(Protocol):
    def ratios(self, knob: Knob, function: str, old: Settings, new: Settings) -> Sequence[float]:
        """The time with the new settings over that with the old, in each round of a fresh race."""


class UnfitError(Exception):
    """The scheme cannot be generated with these settings."""


class MismatchError(Exception):
    """These settings give other outputs than they should."""


@dataclass(frozen=True)
class Trial:
    """`ratio` is the candidate's time over that of the best before it."""

    topic: str
    settings: dict[str, int | str]
    verdict: Verdict
    ratio: float | None = None


@dataclass(frozen=True)
class Outcome:
    """`settings` is empty if the incumbent stays. `speedup` is its time over the winner's."""

    topic: str
    function: str
    settings: dict[str, int | str]
    speedup: float
    trials: tuple[Trial, ...]
    untried: int


@dataclass
class _Contest:
    knob: Knob
    waiting: deque[Candidate]
    best: dict[str, int | str] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    spent: float = 0
    usual_seconds: float = 0  # of a trial whose effort is 1


def search(
    knobs: Sequence[Knob],
    measurer: Measurer,
    seconds: float,
    report: Callable[[Trial], None],
    clock: Callable[[], float] = time.monotonic,
) -> list[Outcome]:
    """The knob that has had the least time goes next. A mismatch ends the search."""
    deadline = clock() + seconds
    contests = [_Contest(knob, deque(knob.candidates)) for knob in knobs]
    while (start := clock()) < deadline and (open_ones := [c for c in contests if c.waiting]):
        contest = min(open_ones, key=lambda each: each.spent)
        candidate = contest.waiting.popleft()
        if start + contest.usual_seconds * candidate.effort > deadline:
            continue
        trial = _try(contest, candidate, measurer)
        took = clock() - start
        contest.spent += took
        contest.trials.append(trial)
        report(trial)
        if trial.verdict == "mismatch":
            break
        if trial.verdict == "won":  # later candidates build on it, and so cost as much
            contest.best |= candidate.settings
            contest.usual_seconds = took
        elif trial.verdict != "refused":
            contest.usual_seconds = took / candidate.effort
    return [_outcome(contest, measurer) for contest in contests]


def median_bounds(ratios: Sequence[float]) -> tuple[float, float]:
    """Where the true median lies, by the sign test. It assumes nothing of the noise's shape."""
    ordered, count = sorted(ratios), len(ratios)
    outside = max(0, math.floor((count - _SIGMAS * math.sqrt(count)) / 2))
    return ordered[outside], ordered[-1 - outside]


def _try(contest: _Contest, candidate: Candidate, measurer: Measurer) -> Trial:
    knob, settings = contest.knob, dict(candidate.settings)

    def race(function: str) -> Sequence[float]:
        return measurer.ratios(knob, function, contest.best, contest.best | settings)

    try:
        first = race(knob.function)
        verdict: Verdict = "lost" if median_bounds(first)[0] > 1 else "noise"
        # Among many candidates one is lucky, so a winner must win again.
        if _is_faster(first) and _is_faster(race(knob.function)):
            harms = any(median(race(guard)) > 1 + MARGIN for guard in knob.guards)
            verdict = "lost" if harms else "won"
    except UnfitError:
        return Trial(knob.topic, settings, "refused")
    except MismatchError:
        return Trial(knob.topic, settings, "mismatch")
    return Trial(knob.topic, settings, verdict, round(median(first), 3))


def _is_faster(ratios: Sequence[float]) -> bool:
    return median_bounds(ratios)[1] < 1 - MARGIN


def _outcome(contest: _Contest, measurer: Measurer) -> Outcome:
    """The speed-up comes from a race of its own, since those that picked the winner flatter it."""
    knob, best, speedup = contest.knob, contest.best, 1.0
    if best:
        speedup = round(1 / median(measurer.ratios(knob, knob.function, {}, best)), 3)
    if speedup <= 1:
        best, speedup = {}, 1.0
    untried = len(knob.candidates) - len(contest.trials)
    return Outcome(knob.topic, knob.function, best, speedup, tuple(contest.trials), untried)
