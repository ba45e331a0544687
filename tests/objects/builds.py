"""What the tests build beyond what `fwgen verify --constant-time` does."""

from pathlib import Path

from fwgen.lab.audit import builds
from fwgen.lab.audit.builds import fingerprint, log_of
from fwgen.lab.audit.cpu import X86_TARGETS, lacking
from objects.tools import SYSTEM_PYTHON, require_peachpy, run

TEST_DRIVERS = Path(__file__).parent / "drivers"
EMULATORS = {
    "i686-linux-gnu": "qemu-i386",
    "arm-linux-gnueabihf": "qemu-arm",
    "s390x-linux-gnu": "qemu-s390x",
}


def for_this_cpu(build):
    """What cannot run need not be compiled."""
    return build.without(*filter(lacking, X86_TARGETS))


class Workshop(builds.Workshop):
    def diagnostics(self, bundle, build):
        """All that the compiler said of the bundle's C."""
        objects = [self.compile(bundle, source, build) for source in bundle.files(".c")]
        return "".join(log_of(path).read_text() for path in objects)

    def encode(self, program, object_format):
        """The object that a PeachPy program writes."""
        require_peachpy()
        texts = [fingerprint(path, ()) for path in sorted(program.parent.glob("*.py"))]
        return self._made(
            f"{program.stem}.o",
            (program.name, object_format, texts),
            lambda path: run(SYSTEM_PYTHON, program, "--format", object_format, "--output", path),
        )
