"""The emulated processors, and how to build and run a program for each."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fwgen.lab.audit.builds import DRIVERS, Build, Workshop
from fwgen.lab.audit.programs import ToolError, run
from fwgen.lab.audit.targets import audited
from fwgen.lab.processes import last_lines
from fwgen.lab.tools import host_compiler

BARE = DRIVERS / "bare"


@dataclass(frozen=True)
class Family:
    gcc: str
    package: str  # Debian's, of that compiler
    flags: str = ""

    @property
    def objdump(self) -> str:
        return f"{self.gcc.removesuffix('gcc')}objdump"


@dataclass(frozen=True)
class Core:
    family: Family
    triple: str  # Clang's
    flags: str
    emulator: str


_ARM = Family("arm-none-eabi-gcc", "gcc-arm-none-eabi", "-mthumb -mfloat-abi=soft")
# Relaxing would need start-up code to set the global pointer.
_RISC_V = Family("riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf", "-mno-relax")
# Without these flags it would need routines of its libraries.
_AARCH64 = Family(
    "aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu", "-fno-stack-protector -mno-outline-atomics"
)

CORES = {
    "armv6-m": Core(_ARM, "thumbv6m-none-eabi", "-mcpu=cortex-m0", "qemu-arm"),
    "armv7-m": Core(_ARM, "thumbv7m-none-eabi", "-mcpu=cortex-m3", "qemu-arm"),
    "armv7e-m": Core(_ARM, "thumbv7em-none-eabi", "-mcpu=cortex-m4", "qemu-arm"),
    "rv32i": Core(_RISC_V, "riscv32-unknown-elf", "-march=rv32i -mabi=ilp32", "qemu-riscv32"),
    "rv32im": Core(_RISC_V, "riscv32-unknown-elf", "-march=rv32im -mabi=ilp32", "qemu-riscv32"),
    "rv64im": Core(_RISC_V, "riscv64-unknown-elf", "-march=rv64im -mabi=lp64", "qemu-riscv64"),
    "aarch64": Core(_AARCH64, "aarch64-none-elf", "-march=armv8-a", "qemu-aarch64"),
}

_PROGRAM = "int main(int argc, char **argv) { (void)argv; return argc; }\n"


def core_of(target: str) -> Core:
    if emulation := audited(target).emulation:
        return CORES[emulation.core]
    raise NotImplementedError(f"the target {target} names no emulated core")


def cross_build(core: Core, compiler: str, flags: str) -> Build:
    """`gcc` stands for the core's GCC. Either compiler gets no headers but its own and ours."""
    flags = f"{flags} {core.flags} {core.family.flags}"
    if compiler == "gcc":
        return Build(core.family.gcc, f"{flags} -ffreestanding -fbuiltin", headers=(BARE,))
    return Build(compiler, f"{flags} --target={core.triple} -nostdlibinc", headers=(BARE,))


def link_bare(workshop: Workshop, objects: list[Path], build: Build) -> Path:
    """The library is built one way only: -flto would drop what calls are yet to be made for."""
    plain = Build(build.compiler, f"{build.flags} -O1 -fno-lto -fno-builtin")
    library = [workshop.compile(None, BARE / name, plain) for name in ("library.c", "routines.c")]
    linker = ["-fuse-ld=lld"] * ("--target" in build.flags)
    return workshop.link([*objects, *library], build, "-nostdlib", "-static", *linker)


def emulator_of(workshop: Workshop, core: Core) -> list[str | Path]:
    """The command that runs a program, and writes the file `blocks`."""
    major = re.search(r"version (\d+)", workshop.run(core.emulator, "--version"))
    version = 2 if major and int(major[1]) >= 9 else 1
    build = Build(host_compiler()[0], f"-O2 -fPIC -DINTERFACE_VERSION={version}")
    plugin = workshop.compile(None, DRIVERS / "blocks_plugin.c", build)
    return [core.emulator, "-plugin", workshop.link([plugin], build, "-shared")]


def why_unusable(
    workshop: Workshop, core: Core, compiler: str, flags: str, check: str = "blocks"
) -> str | None:
    """Nothing, if this compiler and the other tools can do for the core what the check needs.

    The taint analysis only compiles. The scan for divisions also links, and `blocks` runs.
    """
    if compiler != "gcc" and "clang" not in Path(compiler).name:
        return "only gcc and Clang have a known form for other processors"
    build, family = cross_build(core, compiler, flags), core.family
    packages = {core.emulator: "qemu-user"} if check == "blocks" else {}
    packages[build.compiler] = family.package if compiler == "gcc" else compiler
    if check == "blocks":
        packages[host_compiler()[0]] = "gcc"
    if check == "divisions":
        packages[family.objdump] = family.package.replace("gcc", "binutils")
    for tool, package in packages.items():
        if not shutil.which(tool):
            return f"{tool} is not on PATH; Debian has it in {package}"
    try:
        probe = workshop.compile(None, workshop.source("probe.c", _PROGRAM), build)
        if check == "taint":
            return None
        program = link_bare(workshop, [probe], build)
    except ToolError as error:
        needs = "" if compiler == "gcc" or check == "taint" else ", for which it needs lld"
        return f"it cannot build a program{needs}: {last_lines(error.report, 1)}"
    return _why_not_followed(workshop, core, program) if check == "blocks" else None


def _why_not_followed(workshop: Workshop, core: Core, program: Path) -> str | None:
    try:
        with TemporaryDirectory(dir=workshop.folder) as folder:
            emulator, *options = emulator_of(workshop, core)
            run(emulator, *options, program, cwd=Path(folder), processes=workshop.processes)
    except ToolError as error:
        return f"{core.emulator} cannot run with a plugin: {last_lines(error.report, 1)}"
    return None
