"""Compiles and links. An object is made once, however many tests and workers want it."""

import fcntl
import re
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path

from objects.bundles import symbol
from objects.cpu import X86_TARGETS, runnable_targets
from objects.tools import SYSTEM_PYTHON, messages_of, require_peachpy, run

DRIVERS = Path(__file__).parent / "drivers"

COMPILERS = ("gcc", "clang-14", "clang-22")
LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os", "-O2 -fno-tree-vectorize", "-O2 -flto")
FORMS = {"assembly": (), "intrinsics": ("-DFW_NO_ASM",)}
WARNINGS = ("-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wvla", "-Wcast-align")
EMULATORS = {
    "i686-linux-gnu": "qemu-i386",
    "arm-linux-gnueabihf": "qemu-arm",
    "s390x-linux-gnu": "qemu-s390x",
}


@dataclass(frozen=True)
class Build:
    """`switches` are the bundle's own -DFW_ flags. `declassifying` defines FW_DECLASSIFY."""

    compiler: str = "gcc"
    flags: str = "-O2"
    switches: tuple[str, ...] = ()
    declassifying: bool = False

    def in_form(self, form):
        return replace(self, switches=self.switches + FORMS[form])

    def without(self, *targets):
        return replace(self, switches=self.switches + tuple(map(_switch_against, targets)))

    def for_this_cpu(self):
        """What cannot run need not be compiled."""
        return self.without(*(each for each in X86_TARGETS if each not in runnable_targets()))


def _switch_against(target):
    return f"-DFW_NO_{symbol(target).upper()}"


def _switches_that_reach(source, switches):
    """Without the others, builds that differ only in them share this file's object."""
    if source.name.endswith(("_portable.c", "_tables.c")):
        return ()
    for own in X86_TARGETS:
        if source.name.endswith((f"_{symbol(own)}.c", f"_{symbol(own)}_asm.S")):
            others = {_switch_against(target) for target in X86_TARGETS if target != own}
            return tuple(switch for switch in switches if switch not in others)
    return switches


def _uses_intrinsics(source, build):
    is_c = "-DFW_NO_ASM" in build.switches or "=memory" in build.flags
    return is_c and any(
        source.name.endswith(f"_{symbol(target)}.c")
        and _switch_against(target) not in build.switches
        for target in X86_TARGETS
    )


@cache
def _fingerprint(source, folders):
    """Of a file, and of all that it includes from these folders. No test edits one in place."""
    text = source.read_bytes()
    digest = sha256(text)
    for name in re.findall(rb'include "(.+?)"', text):
        for header in (folder / name.decode() for folder in (source.parent, *folders)):
            if header.exists():
                digest.update(_fingerprint(header, folders))
    return digest.digest()


@cache
def _declassifies(source):
    return b"_declassify(" in source.read_bytes()


def _log_of(path):
    return path.with_name(f"{path.name.removeprefix('partial-')}.log")


class Workshop:
    def __init__(self, folder):
        self.folder = folder

    def _made(self, name, inputs, make):
        path = self.folder / f"{sha256(repr(inputs).encode()).hexdigest()[:16]}-{name}"
        if not path.exists():
            with path.with_name(f"{path.name}.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not path.exists():
                    partial = path.with_name(f"partial-{path.name}")
                    make(partial)
                    partial.replace(path)
        return path

    def source(self, name, text):
        return self._made(name, text, lambda path: path.write_text(text))

    def compile(self, bundle, source, build):
        """A bundle's C is always strict C11, so that test_warnings.py can share these builds."""
        command = [build.compiler, *build.flags.split()]
        if source.suffix == ".S":
            command = [word for word in command if not word.startswith("-O")]
        elif source.is_relative_to(bundle.path):
            command += ["-std=c11", *WARNINGS, *["-Wcast-align=strict"] * ("gcc" in build.compiler)]
        if _uses_intrinsics(source, build):
            command += self._precompiled_intrinsics(command)
        command += _switches_that_reach(source, build.switches)
        if build.declassifying and _declassifies(source):
            command += ["-include", DRIVERS / "declassify.h"]
        folders = (bundle.path / "include", DRIVERS)
        includes = [f"-I{folder}" for folder in folders]

        def make(path):
            output = [] if "-fsyntax-only" in command else ["-c", "-o", path]
            _log_of(path).write_text(messages_of(*command, *includes, source, *output))
            path.touch()

        return self._made(f"{source.stem}.o", (command, _fingerprint(source, folders)), make)

    def _precompiled_intrinsics(self, command):
        """Parsing immintrin.h takes longer than compiling a small file of kernels."""
        command = [word for word in command if word != "-fsyntax-only"]
        text = "#include <immintrin.h>\n"
        header = self._made("intrinsics.h", command, lambda path: path.write_text(text))
        self._made(  # a compiler looks for this beside the header
            "intrinsics.h.gch",
            command,
            lambda path: run(*command, "-x", "c-header", header, "-o", path),
        )
        return ["-include", header]

    def objects(self, bundle, build):
        return [self.compile(bundle, source, build) for source in bundle.sources]

    def diagnostics(self, bundle, build):
        """All that the compiler said of the bundle's C."""
        objects = [self.compile(bundle, source, build) for source in bundle.files(".c")]
        return "".join(_log_of(path).read_text() for path in objects)

    def link(self, objects, build, *flags):
        command = [build.compiler, *build.flags.split(), *objects, *flags]
        return self._made("linked.exe", command, lambda path: run(*command, "-o", path))

    def encode(self, program, object_format):
        """The object that a PeachPy program writes."""
        require_peachpy()
        texts = [_fingerprint(path, ()) for path in sorted(program.parent.glob("*.py"))]
        return self._made(
            f"{program.stem}.o",
            (program.name, object_format, texts),
            lambda path: run(SYSTEM_PYTHON, program, "--format", object_format, "--output", path),
        )
