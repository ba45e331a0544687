"""Compiles and links. An object is made once, however many tests and workers want it."""

import os
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from objects.tools import SYSTEM_PYTHON, require_peachpy, run

DRIVERS = Path(__file__).parent / "drivers"

COMPILERS = ("gcc", "clang-14", "clang-22")
LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os", "-O2 -fno-tree-vectorize", "-O2 -flto")
FORMS = {"assembly": (), "intrinsics": ("-DFW_NO_ASM",)}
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


def debuggable(compiler, level):
    """Valgrind 3.19 cannot read Clang's DWARF 5."""
    return Build(compiler, f"{level} -gdwarf-4")


class Workshop:
    def __init__(self, folder):
        self.folder = folder

    def _made(self, name, inputs, make):
        path = self.folder / f"{sha256(repr(inputs).encode()).hexdigest()[:16]}-{name}"
        if not path.exists():
            partial = path.with_name(f"{os.getpid()}-{path.name}")
            make(partial)
            partial.replace(path)
        return path

    def source(self, name, text):
        return self._made(name, text, lambda path: path.write_text(text))

    def compile(self, bundle, source, build):
        # No switch reaches the portable kernels, which take the longest to compile.
        switches = () if source.name.endswith("_portable.c") else build.switches
        command = [build.compiler, *build.flags.split(), *switches]
        texts = [path.read_bytes() for path in (source, *bundle.files(".h", ".inc"))]
        if build.declassifying and b"_declassify(" in texts[0]:
            command += ["-include", DRIVERS / "declassify.h"]
        includes = ["-I", bundle.path / "include", "-I", DRIVERS]
        return self._made(
            f"{source.stem}.o",
            (command, texts),
            lambda path: run(*command, *includes, "-c", source, "-o", path),
        )

    def objects(self, bundle, build):
        return [self.compile(bundle, source, build) for source in bundle.sources]

    def link(self, objects, build, *flags):
        command = [build.compiler, *build.flags.split(), *objects, *flags]
        return self._made("linked.exe", command, lambda path: run(*command, "-o", path))

    def encode(self, program, object_format):
        """The object that a PeachPy program writes."""
        require_peachpy()
        texts = [path.read_bytes() for path in sorted(program.parent.glob("*.py"))]
        return self._made(
            f"{program.stem}.o",
            (program.name, object_format, texts),
            lambda path: run(SYSTEM_PYTHON, program, "--format", object_format, "--output", path),
        )
