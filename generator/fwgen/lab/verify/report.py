"""What a verification found."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["passed", "failed", "not-run"]


@dataclass(frozen=True)
class Failure:
    test: str
    message: str


@dataclass(frozen=True)
class Run:
    """The tests of one target's code, in one form. The target "dispatch" is the choice of one."""

    target: str
    form: str
    outcome: Outcome
    emulated: bool = False
    tests_passed: int = 0
    failures: tuple[Failure, ...] = ()
    reason: str | None = None  # why it was not run


@dataclass(frozen=True)
class Verification:
    name: str
    passed: bool  # nothing failed; what was not run does not count
    runs: tuple[Run, ...]
    warnings: tuple[str, ...]  # about the parameters, and no fault of the code
    not_checked: tuple[str, ...]
