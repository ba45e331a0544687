"""The programs and packages that the emulator needs."""

import shutil

from fwgen.errors import InputError, Problem
from fwgen.lab.tools import HOST_REMEDY, host_compiler, missing_from_extra

CROSS_COMPILER, DISASSEMBLER = "arm-none-eabi-gcc", "arm-none-eabi-objdump"
CROSS_REMEDY = "On Debian, run: sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi"


def require_tools(*packages: str) -> None:
    """Report at once all that is missing: the compilers, Unicorn, and these other packages."""
    problems = list(missing_from_extra("leakage", "unicorn", *packages))
    if not shutil.which(compiler := host_compiler()[0]):
        problems.append(Problem(compiler, "not found; it compiles the hooks", HOST_REMEDY))
    if absent := [name for name in (CROSS_COMPILER, DISASSEMBLER) if not shutil.which(name)]:
        problems.append(Problem(", ".join(absent), "not found on PATH", CROSS_REMEDY))
    if problems:
        raise InputError(*problems)
