"""How trials are run and reported, checked before any slow work."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from fwgen.errors import InputError, Problem
from fwgen.lab.dfr.pool import Pool, local_pool
from fwgen.lab.tools import require_extra

DEFAULT_TRIALS = 100_000
MOST_TRIALS = 10**15
MOST_WORKERS = 4096


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Watcher:
    """`progress` gets what is being tried, the trials done, and those wanted (0: not known)."""

    progress: Callable[[str, int, int], None] = _ignore
    note: Callable[[str], None] = _ignore


@dataclass(frozen=True)
class Settings:
    """`workers` and `scheduler` change no result."""

    trials: int = DEFAULT_TRIALS
    seed: int = 0
    confidence: float = 0.95
    workers: int | None = None
    scheduler: str | None = None
    watcher: Watcher = Watcher()

    def __post_init__(self) -> None:
        if isinstance(self.trials, float) and self.trials % 1 == 0:  # as in trials=1e6
            object.__setattr__(self, "trials", int(self.trials))
        check_number("--trials", self.trials, 1, MOST_TRIALS)
        check_seed(self.seed)
        if not 0.5 < self.confidence < 1:
            fact = f"{self.confidence} is not above 0.5 and below 1"
            raise InputError(Problem("--confidence", fact, "Write 95% as 0.95."))
        if self.workers is not None:
            check_number("--workers", self.workers, 1, MOST_WORKERS)
        if self.scheduler is not None and not self.scheduler.strip():
            raise InputError(Problem("--scheduler", "it is empty", "Give an address, or drop it."))
        if self.scheduler and self.workers:
            fact = "a scheduler has its own workers"
            raise InputError(Problem("--workers", fact, "Drop --workers or --scheduler."))

    def pool(self) -> AbstractContextManager[Pool]:
        if self.scheduler is None:
            return local_pool(self.workers)
        require_extra("dask", "distributed")
        from fwgen.lab.dfr.cluster import dask_pool

        return dask_pool(self.scheduler, self.watcher.note)


def check_seed(seed: int) -> None:
    check_number("--seed", seed, 0, 2**64 - 1)


def check_number(option: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        remedy = f"Give a whole number from {low} to {high}."
        raise InputError(Problem(option, f"{value!r} cannot be used", remedy))
