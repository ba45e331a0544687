"""Looks for division, by instruction or library routine. Memcheck would not notice one."""

import re
from functools import lru_cache
from pathlib import Path

from fwgen.lab.audit.builds import DRIVERS, Build, Workshop
from fwgen.lab.audit.cores import core_of
from fwgen.lab.audit.driver import build_bare_driver, build_stepping_driver
from fwgen.lab.audit.manifest import Bundle, symbol
from fwgen.lab.audit.programs import ToolError, run
from fwgen.lab.audit.report import Result

_INSTRUCTIONS = r"v?[fisu]?div\w*|d(?:l?g?|sgf?)r?"  # x86 and Arm; then s390x
_ROUTINES = r"__(?:aeabi_\w*div\w*|u?(?:div|mod|divmod)[sdt]i[34])"
_DIVISION = re.compile(rf":\t({_INSTRUCTIONS})\s|\b({_ROUTINES})\b")
_LABEL = re.compile(r"^[0-9a-f]+ <(.+)>:$", re.MULTILINE)


def check_divisions(workshop: Workshop, bundle: Bundle, build: Build, target: str) -> Result:
    """With -flto there is no code until the link."""
    return _divisions_in(build_stepping_driver(workshop, bundle, build), "objdump", bundle, target)


def check_foreign_divisions(
    workshop: Workshop, bundle: Bundle, build: Build, target: str
) -> Result:
    observer = workshop.compile(None, DRIVERS / "plain.c", build)
    program = build_bare_driver(workshop, bundle, build, target, observer)
    return _divisions_in(program, core_of(target).family.objdump, bundle, target)


def _divisions_in(program: Path, objdump: str, bundle: Bundle, target: str) -> Result:
    """What has no target counts against each."""
    found = divisions_by_symbol(objdump, program)
    owners = {name: _target_of(bundle, name) for name in found}
    if target not in {*owners.values(), "portable"}:  # which may all be inlined
        raise ToolError(f"the program has no code for {target}")
    own = (name for name, owner in owners.items() if owner in (target, None))
    return Result([f"{name} has {division}" for name in own for division in sorted(found[name])])


@lru_cache(maxsize=64)
def divisions_by_symbol(objdump: str, *paths: Path) -> dict[str, set[str]]:
    """Every function is there, even with none."""
    text = run(objdump, "--disassemble", "--reloc", "--no-show-raw-insn", *paths)
    _, *parts = _LABEL.split(text)
    if not parts:
        raise ToolError(f"{objdump} shows no code")
    found: dict[str, set[str]] = {}
    for name, code in zip(parts[::2], parts[1::2], strict=True):
        found.setdefault(name, set()).update(map("".join, _DIVISION.findall(code)))
    return found


def _target_of(bundle: Bundle, name: str) -> str | None:
    """An entry is P__target__kernel, and a subroutine P_family_target_name."""
    longest_first = sorted(bundle.targets, key=len, reverse=True)
    start = rf"{re.escape(bundle.prefix)}_(_|[a-z]+_)"
    named = (target for target in longest_first if re.match(rf"{start}{symbol(target)}_", name))
    is_public = any(name.partition(".")[0] == function.name for function in bundle.functions)
    return None if is_public else next(named, None)
