"""The programs and packages that the lab needs, and what to say when one is missing."""

import os
import shlex
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from fwgen.errors import InputError, Problem

CROSS_COMPILER, DISASSEMBLER = "arm-none-eabi-gcc", "arm-none-eabi-objdump"
CROSS_REMEDY = "On Debian, run: sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi"
HOST_REMEDY = "On Debian, run: sudo apt-get install build-essential. CC names another compiler."
EXTRA_REMEDY = "Install the extra: pip install 'fwgen[leakage]', or '.[leakage]' in a checkout."


def host_compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "")) or ["cc"]


def require_tools(*packages: str) -> None:
    """Report at once all that is missing: the compilers, Unicorn, and these other packages."""
    problems = []
    if absent := [name for name in ("unicorn", *packages) if find_spec(name) is None]:
        problems.append(Problem(", ".join(absent), "not installed for this Python", EXTRA_REMEDY))
    if not shutil.which(compiler := host_compiler()[0]):
        problems.append(Problem(compiler, "not found; it compiles the hooks", HOST_REMEDY))
    if absent := [name for name in (CROSS_COMPILER, DISASSEMBLER) if not shutil.which(name)]:
        problems.append(Problem(", ".join(absent), "not found on PATH", CROSS_REMEDY))
    if problems:
        raise InputError(*problems)


def output_of(*command: str | Path, remedy: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(Problem(str(command[0]), f"it failed:\n{done.stderr.strip()}", remedy))
    return done.stdout
