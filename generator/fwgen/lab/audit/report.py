"""What an audit found, and what it covered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fwgen.lab.verify.report import Outcome


@dataclass(frozen=True)
class Timing:
    function: str
    measurements: int
    t: float  # the largest magnitude


@dataclass(frozen=True)
class Result:
    """Of one check on one build. It covered every function with secrets but the `omitted`."""

    findings: Sequence[str] = ()
    omitted: Mapping[str, str] = field(default_factory=dict)  # the reason, by function
    timings: Sequence[Timing] = ()


@dataclass(frozen=True)
class BuildReport:
    compiler: str
    opt: str
    outcome: Outcome
    reason: str | None = None  # why it was not run
    findings: tuple[str, ...] = ()
    timings: tuple[Timing, ...] = ()


@dataclass(frozen=True)
class Omission:
    reason: str
    functions: tuple[str, ...]


@dataclass(frozen=True)
class CheckReport:
    """One check of one target's code, in one form. For `blocks` on C, the target is a core."""

    check: str
    target: str
    form: str
    outcome: Outcome
    reason: str | None = None  # why it was not run
    builds: tuple[BuildReport, ...] = ()
    covered: tuple[str, ...] = ()  # the functions that passed in every build that ran
    omitted: tuple[Omission, ...] = ()


@dataclass(frozen=True)
class Gap:
    """Functions with secrets whose branches and addresses no check covered."""

    target: str
    form: str
    functions: tuple[str, ...]


@dataclass(frozen=True)
class Audit:
    name: str
    passed: bool  # nothing failed; what was not run does not count
    functions: tuple[str, ...]  # those with secrets; a _ws twin goes with its plain form
    runs: tuple[CheckReport, ...]
    gaps: tuple[Gap, ...]
    warnings: tuple[str, ...]  # about the parameters, and no fault of the code
    not_checked: tuple[str, ...]
