"""A kernel stands by itself, and leaves other families' files alone."""

import json
import re
import subprocess

import pytest
from test_render import render
from toolchain import require

from fwgen.lab.audit.builds import WARNINGS
from fwgen.lab.tools import write_sources

SCHEME = {"name": "part", "r": 67, "w": 6, "t": 2, "kem": "bike", "symmetric": "sha3-256"}
PAGE = 4096


def warnings_with_only(function, folder, targets=("portable",)):
    write_sources(render(**SCHEME, only=function, targets=targets), folder)
    options = "-std=c11", "-fsyntax-only", "-DFW_NO_ASM", *WARNINGS, f"-I{folder / 'include'}"
    command = require("clang-14"), *options, *folder.glob("src/*.c")
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


@pytest.mark.parametrize("function", ["poly_add", "threshold", "key_bits_to_indices", "sha3_256"])
def test_a_function_alone_draws_no_warning(function, tmp_path):
    assert warnings_with_only(function, tmp_path) == ""


@pytest.mark.long
def test_nor_does_any_other(tmp_path):
    manifest = json.loads(render(**SCHEME, targets=["portable"])["manifest.json"])
    for function in manifest["functions"]:
        name = function["name"].removeprefix("fw_part_")
        assert warnings_with_only(name, tmp_path / name, ["avx512"]) == ""


def test_another_family_changes_only_the_command_in_the_rings_files():
    def rings_files(**more):
        files = render(name="part", r=67, targets=["avx2"], **more)
        after_the_command = re.compile(rb"(?s)^.*?fwgen --.*?\n(?: \*/|\n)(.*)")
        return {
            path: after_the_command.match(content)[1]
            for path, content in files.items()
            if "_ring" in path
        }

    alone = rings_files()
    assert min(map(len, alone.values())) > 200
    assert rings_files(symmetric="sha3-256") == alone


def test_the_assembly_needs_no_stack_probe_and_no_red_zone():
    """Windows has no red zone, and faults on a frame that skips a page."""
    files = render(name="part", r=523, L=9, W=2, targets=["avx512"])
    text = "".join(
        content.decode() for path, content in files.items() if path.endswith((".S", ".inc"))
    )
    assert 0 < max(map(int, re.findall(r"sub rsp,(\d+)", text))) < PAGE // 2
    assert "[rsp+" in text
    assert not re.search(r"\[r[sb]p-|sub rsp,\D", text)
