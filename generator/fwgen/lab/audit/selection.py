"""Which checks and builds an audit is to make, and whether this machine has what they need."""

import math
import platform
import shutil
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from fwgen.errors import InputError, Problem
from fwgen.lab.audit.cores import CORES
from fwgen.lab.tools import missing_from_extra

DEFAULT_CHECKS = ("memcheck", "taint", "traces", "divisions", "blocks")
CHECKS = (*DEFAULT_CHECKS, "timing")
COMPILERS = ("gcc", "clang-14", "clang-22")
FLAGS_OF_OPT = {
    **{opt: f"-{opt}" for opt in ("O0", "O1", "O2", "O3", "Os")},
    "scalar": "-O2 -fno-tree-vectorize",
    "lto": "-O2 -flto",
}
FORMS = ("c", "assembly", "intrinsics")
VALGRIND_REMEDY = (
    "On Debian, run: sudo apt-get install valgrind. On Fedora: sudo dnf install valgrind-devel. "
    "Or choose the other checks with --check."
)
COMPILER_REMEDY = "Install GCC or Clang, or name another of them with --compiler."

_MOST_SECONDS = 3600
_MODULES_OF_CHECK = {"taint": ["capstone", "iced_x86"], "traces": ["iced_x86"], "timing": ["numpy"]}


@dataclass(frozen=True)
class Selection:
    """No compilers or opts stands for all that fwgen is tested with."""

    checks: tuple[str, ...]
    compilers: tuple[str, ...]
    opts: tuple[str, ...]
    forms: tuple[str, ...]
    seconds: float  # of timing, for each function in each build
    cores: tuple[str, ...] = tuple(CORES)


def select(
    checks: Sequence[str] = (),
    compilers: Sequence[str] = (),
    opts: Sequence[str] = (),
    forms: Sequence[str] = (),
    seconds: float | None = None,
    cores: Sequence[str] = (),
) -> Selection:
    """Refuses bad choices and names missing tools, all at once."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        remedy = "Run them there; a container or WSL will do."
        raise InputError(Problem("verify", "the checks of constant time need x86-64 Linux", remedy))
    chosen = checks or DEFAULT_CHECKS
    problems = [
        *_unknown("--check", checks, CHECKS),
        *_unknown("--opt", opts, FLAGS_OF_OPT),
        *_unknown("--form", forms, FORMS),
        *_unknown("--core", cores, CORES),
        *_bad_seconds(seconds, chosen),
        *_missing(chosen, compilers),
    ]
    if cores and "blocks" not in chosen:
        problems.append(Problem("--core", "only one check takes it", "Add --check blocks."))
    if problems:
        raise InputError(*problems)
    return Selection(
        tuple(check for check in CHECKS if check in chosen),
        tuple(dict.fromkeys(compilers)),
        tuple(opt for opt in FLAGS_OF_OPT if opt in opts),
        tuple(forms) or FORMS,
        seconds or 1,
        tuple(core for core in CORES if core in cores or not cores),
    )


def _unknown(option: str, given: Sequence[str], known: Collection[str]) -> Iterator[Problem]:
    for value in given:
        if value not in known:
            yield Problem(option, f"there is no {value!r}", f"Use one of {', '.join(known)}.")


def _bad_seconds(seconds: float | None, checks: Sequence[str]) -> Iterator[Problem]:
    if seconds is None:
        return
    if "timing" not in checks:
        yield Problem("--seconds", "only the timing test takes it", "Add --timing.")
    elif not (math.isfinite(seconds) and 0 < seconds <= _MOST_SECONDS):
        remedy = f"Give more than 0, and at most {_MOST_SECONDS}."
        yield Problem("--seconds", f"{seconds} is out of range", remedy)


def _missing(checks: Sequence[str], compilers: Sequence[str]) -> Iterator[Problem]:
    modules = {module for check in checks for module in _MODULES_OF_CHECK.get(check, ())}
    yield from missing_from_extra("audit", *sorted(modules))
    if "memcheck" in checks and not shutil.which("valgrind"):
        yield Problem("valgrind", "not found; memcheck needs it", VALGRIND_REMEDY)
    if absent := [name for name in ("nm", "objdump") if not shutil.which(name)]:
        remedy = "On Debian, run: sudo apt-get install binutils"
        yield Problem(", ".join(absent), "not found on PATH", remedy)
    for compiler in compilers:
        if not shutil.which(compiler):
            yield Problem(f"--compiler {compiler}", "there is no such program", COMPILER_REMEDY)
    if not compilers and not any(map(shutil.which, COMPILERS)):
        yield Problem(", ".join(COMPILERS), "none is on PATH", COMPILER_REMEDY)
