"""Compiles and links. An object is made once, however many checks and workers want it."""

import fcntl
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Self

from fwgen.lab.audit.manifest import Bundle, symbol
from fwgen.lab.audit.programs import run
from fwgen.lab.processes import Processes

DRIVERS = Path(__file__).parent / "drivers"

WARNINGS = ("-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wvla", "-Wcast-align")
_NO_ASSEMBLY = "-DFW_NO_ASM"


@dataclass(frozen=True)
class Build:
    """`switches` are the bundle's own -DFW_ flags. `declassifier` defines FW_DECLASSIFY."""

    compiler: str = "gcc"
    flags: str = "-O2"
    switches: tuple[str, ...] = ()
    declassifier: Path | None = None
    headers: tuple[Path, ...] = ()  # folders that come before the system's

    @property
    def is_all_c(self) -> bool:
        return _NO_ASSEMBLY in self.switches

    def in_form(self, form: str) -> Self:
        return replace(self, switches=self.switches + (_NO_ASSEMBLY,) * (form == "intrinsics"))

    def without(self, *targets: str) -> Self:
        return replace(self, switches=self.switches + tuple(map(switch_against, targets)))


def switch_against(target: str) -> str:
    return f"-DFW_NO_{symbol(target).upper()}"


def _switches_that_reach(
    source: Path, switches: tuple[str, ...], tuned: list[str]
) -> tuple[str, ...]:
    """Without the others, builds that differ only in them share this file's object."""
    if source.name.endswith(("_portable.c", "_tables.c")):
        return ()
    for own in tuned:
        if source.name.endswith((f"_{symbol(own)}.c", f"_{symbol(own)}_asm.S")):
            others = {switch_against(target) for target in tuned if target != own}
            return tuple(switch for switch in switches if switch not in others)
    return switches


def _included(source: Path, folders: tuple[Path, ...] = ()) -> list[Path]:
    names = re.findall(rb'include "(.+?)"', source.read_bytes())
    paths = (folder / name.decode() for name in names for folder in (source.parent, *folders))
    return [path for path in paths if path.exists()]


@cache
def fingerprint(source: Path, folders: tuple[Path, ...]) -> bytes:
    """Of a file, and of all that it includes from these folders. None is edited in place."""
    inner = (fingerprint(header, folders) for header in _included(source, folders))
    return sha256(b"".join([source.read_bytes(), *inner])).digest()


@cache
def _declassifies(source: Path) -> bool:
    """A kernels' file defines the short name, also for the routines that it includes."""
    return b"#define declassify " in source.read_bytes()


class Workshop:
    def __init__(self, folder: Path, processes: Processes | None = None) -> None:
        self.folder, self.processes = folder, processes

    def run(self, program: str | Path, *arguments: object) -> str:
        return run(program, *arguments, processes=self.processes)

    def _made(self, name: str, inputs: object, make: Callable[[Path], object]) -> Path:
        path = self.folder / f"{sha256(repr(inputs).encode()).hexdigest()[:16]}-{name}"
        if not path.exists():
            with path.with_name(f"{path.name}.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not path.exists():
                    draft = path.with_name(f"partial-{path.name}")
                    make(draft)
                    draft.replace(path)
        return path

    def source(self, name: str, text: str) -> Path:
        return self._made(name, text, lambda path: path.write_text(text))

    def compile(self, bundle: Bundle | None, source: Path, build: Build) -> Path:
        """A bundle's C is always strict C11, so that a check for warnings can share the build."""
        command = [build.compiler, *build.flags.split()]
        if source.suffix == ".S":
            command = [word for word in command if not word.startswith("-O")]
        elif bundle and source.is_relative_to(bundle.path):
            command += ["-std=c11", *WARNINGS, *["-Wcast-align=strict"] * ("gcc" in build.compiler)]
        command += self._speeding_flags(command, source, build)
        command += _switches_that_reach(
            source, build.switches, bundle.tuned_targets if bundle else []
        )
        if build.declassifier and _declassifies(source):
            command += ["-include", str(build.declassifier)]
        folders = (*([bundle.path / "include"] if bundle else []), DRIVERS, *build.headers)
        includes = [f"-I{folder}" for folder in folders]
        make = partial(self._make_object, [*command, *includes, str(source)])
        return self._made(f"{source.stem}.o", (command, fingerprint(source, folders)), make)

    def _make_object(self, command: list[str], path: Path) -> None:
        self.run(*command, "-c", "-o", path)

    def _speeding_flags(self, _command: list[str], _source: Path, _build: Build) -> list[str]:
        """For a workshop that builds many bundles alike, and can prepare for that."""
        return []

    def objects(self, bundle: Bundle, build: Build) -> list[Path]:
        return [self.compile(bundle, source, build) for source in bundle.sources]

    def link(self, objects: Iterable[Path], build: Build, *flags: str | Path) -> Path:
        command = [build.compiler, *build.flags.split(), *map(str, (*objects, *flags))]
        return self._made("linked.exe", command, lambda path: self.run(*command, "-o", path))
