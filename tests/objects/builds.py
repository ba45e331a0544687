"""What the tests build beyond what `fwgen verify --constant-time` does."""

import fcntl
from contextlib import chdir, nullcontext
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

from fwgen.cli.main import main
from fwgen.lab.audit import builds
from fwgen.lab.audit.builds import fingerprint, switch_against
from fwgen.lab.audit.manifest import symbol
from fwgen.lab.audit.programs import outputs_of
from fwgen.lab.audit.selection import FLAGS_OF_OPT
from fwgen.lab.audit.targets import lacking
from fwgen.params import load
from fwgen.params.scheme import default_targets
from objects.cpu import ARM_TARGETS, X86_TARGETS
from objects.tools import SYSTEM_PYTHON, require_peachpy, run

TEST_DRIVERS = Path(__file__).parent / "drivers"
LEVELS = tuple(FLAGS_OF_OPT.values())
FORMS = ("assembly", "intrinsics")
EMULATORS = {
    "i686-linux-gnu": "qemu-i386",
    "arm-linux-gnueabihf": "qemu-arm",
    "s390x-linux-gnu": "qemu-s390x",
}


def for_this_cpu(build):
    """What cannot run need not be compiled."""
    return build.without(*filter(lacking, X86_TARGETS))


def _uses_intrinsics(source, build):
    is_c = build.is_all_c or "=memory" in build.flags
    return is_c and any(
        source.name.endswith(f"_{symbol(target)}.c")
        and switch_against(target) not in build.switches
        for target in X86_TARGETS
    )


def _not_arm(masking_order):
    return tuple(each for each in default_targets(masking_order) if each not in ARM_TARGETS)


def _log_of(path):
    return path.with_name(f"{path.name.removeprefix('partial-')}.log")


class Workshop(builds.Workshop):
    def _make_object(self, command, path):
        """What the compiler says is kept. A check of syntax alone leaves an empty object."""
        output = [] if "-fsyntax-only" in command else ["-c", "-o", path]
        _, log = outputs_of(*command, *output)
        _log_of(path).write_text(log)
        path.touch()

    def _speeding_flags(self, command, source, build):
        """Parsing immintrin.h takes longer than compiling a small file of kernels."""
        if not _uses_intrinsics(source, build):
            return []
        command = [word for word in command if word != "-fsyntax-only"]
        text = "#include <immintrin.h>\n"
        header = self._made("intrinsics.h", command, lambda path: path.write_text(text))
        self._made(  # a compiler looks for this beside the header
            "intrinsics.h.gch",
            command,
            lambda path: self.run(*command, "-x", "c-header", header, "-o", path),
        )
        return ["-include", str(header)]

    def generated(self, name, arguments, cwd=None, with_arm=False):
        """The folder of a bundle, which is generated once for all workers.

        Most tests could not use the targets for AArch64, so they are not among the defaults here.
        """
        defaults = nullcontext() if with_arm else patch.object(load, "default_targets", _not_arm)
        path = self.folder / name
        with (self.folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                with chdir(cwd or self.folder), defaults:
                    words = [*arguments.split(), "-o", str(path)]
                    result = CliRunner().invoke(main, words, catch_exceptions=False)
                assert result.exit_code == 0, result.output
        return path

    def diagnostics(self, bundle, build):
        """All that the compiler said of the bundle's C."""
        objects = [self.compile(bundle, source, build) for source in bundle.files(".c")]
        return "".join(_log_of(path).read_text() for path in objects)

    def encode(self, bundle, source, object_format):
        """The object that PeachPy makes of a .S file."""
        require_peachpy()
        (program,) = bundle.files("_assemble.py")
        texts = [fingerprint(path, ()) for path in (source, *bundle.files(".py"))]
        command = SYSTEM_PYTHON, program, "--format", object_format, source, "--output"
        inputs = source.name, object_format, texts
        return self._made(f"{source.stem}.o", inputs, lambda path: run(*command, path))
