"""examples/firmware runs the BIKE-L1 samplers at order 2, within the paper's 192 KB."""

import json
import re
import subprocess
from pathlib import Path

from objects.tools import find, run

from cortex_m4.boards import cross_compiler, render
from fwgen.lab.tools import write_sources

FIRMWARE = Path(__file__).parents[2] / "examples" / "firmware"
RAM = 192 * 1024
QEMU = "-M mps2-an386 -display none -monitor none -serial none -semihosting -kernel"


def test_the_firmware_runs_and_fits(tmp_path):
    cross_compiler()
    qemu, build = find("qemu-system-arm"), tmp_path / "build"
    files = render("bike-l1", 2, lambda name: "_masked" in name or name == "sample_error_seeded")
    options = (
        "--toolchain",
        "cortex-m4.cmake",
        f"-DBUNDLE={write_sources(files, tmp_path / 'bundle')}",
    )
    strict = "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--fatal-warnings"
    run("cmake", "-S", FIRMWARE, "-B", build, *options, strict)
    run("cmake", "--build", build)
    command = [qemu, *QEMU.split(), build / "firmware.elf"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    *lines, last = done.stderr.splitlines()
    assert lines == [
        "target: cortex-m4",
        "order: 2",
        *(f"{step}: ok" for step in ("masked equals unmasked", "error", "key")),
    ]
    assert done.returncode == 0

    masked = [f for f in json.loads(files["manifest.json"])["functions"] if "cortex_m4" in f]
    for function in masked:
        arrays = sum(argument["size"] for argument in function["arguments"])
        assert function["cortex_m4"]["stack_bytes"] + arrays < RAM
    used = int(re.fullmatch(r"bytes of RAM: (\d+)", last)[1])
    assert min(function["cortex_m4"]["scratch_bytes"] for function in masked) < used < RAM
