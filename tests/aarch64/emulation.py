"""Builds programs for AArch64 Linux, and runs them under QEMU."""

from pathlib import Path

import pytest
from objects.tools import find

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import build_driver

DRIVERS = Path(__file__).parent / "drivers"
GCC = "aarch64-linux-gnu-gcc"
TARGETS = ("neon", "neon-sha3")

each_target = pytest.mark.parametrize("target", TARGETS)


def cross(compiler=GCC, flags="-O2", *switches):
    find(compiler)
    if compiler != GCC:
        flags += " --target=aarch64-linux-gnu -fuse-ld=lld -Qunused-arguments"
    return Build(compiler, flags, switches)


def qemu(program, cpu="max"):
    """QEMU computes Arm's own signatures of pointers very slowly."""
    return [find("qemu-aarch64"), "-cpu", cpu + ",pauth-impdef=on" * (cpu == "max"), program]


def driver(workshop, bundle, build, cpu="max", observer=("plain.c",)):
    return qemu(build_driver(workshop, bundle, build, observer, ["-static"]), cpu)
