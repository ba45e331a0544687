"""`fwgen verify --bundle` tests a folder's own files."""

import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from objects.cpu import require_target
from verify_cache import use_a_warm_cache

import fwgen
from fwgen.cli.main import main
from fwgen.lab.vendored import scheme_in
from fwgen.params.load import Request, load_scheme

pytestmark = pytest.mark.slow

ASSEMBLY = {"targets": ["avx2"], "forms": ["assembly"]}
TAINT = "--constant-time", "--check", "taint", "--compiler", "gcc", "--opt", "O2"


@pytest.fixture(autouse=True)
def in_a_new_folder(monkeypatch, tmp_path):
    use_a_warm_cache(monkeypatch, tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    fwgen.generate(r=67, prefix="p", out="ring", **ASSEMBLY)


def verify(*arguments, status):
    result = CliRunner().invoke(main, ["verify", "--json", "--bundle", *arguments])
    assert result.exit_code == status, result.output + repr(result.exception)
    return result.stderr if status == 2 else json.loads(result.stdout)


def edit(path, old, new):
    text, count = re.subn(old, new, Path(path).read_text(), count=1)
    assert count == 1
    Path(path).write_text(text)


def failed(report):
    return {run["target"] for run in report["runs"] if run["outcome"] == "failed"}


def test_an_edit_is_named_and_tested_and_the_folder_is_left_alone():
    require_target("avx2")
    shutil.rmtree("ring/test")
    assert verify("ring", status=0)["warnings"] == []
    edit("ring/src/p_ring_avx2_asm.S", r"(?m)(vpclmulqdq .*,)0x10$", r"\g<1>0x11")
    before = {path: path.stat().st_mtime_ns for path in Path("ring").rglob("*")}
    report = verify("ring", status=1)
    assert failed(report) - {"dispatch"} == {"avx2"}
    assert report["warnings"][0].endswith("not as fwgen writes them: src/p_ring_avx2_asm.S")
    assert before == {path: path.stat().st_mtime_ns for path in Path("ring").rglob("*")}


def test_an_added_source_is_compiled_too():
    Path("ring/src/added.c").write_text("#error planted\n")
    with pytest.warns(UserWarning, match="not from fwgen: src/added.c"):
        assert not fwgen.verify(bundle="ring").passed


def test_a_leak_in_the_folder_is_found():
    assert verify("ring", *TAINT, status=0)["passed"]
    leak = r"\1\n\tmov rax,QWORD PTR [rsi]\n\tmov rax,QWORD PTR [rsi+rax]\n\2"
    edit("ring/src/p_ring_avx2_asm.S", r"(?s)(poly_add\b.*?)\n(\tv)", leak)
    (run,) = verify("ring", *TAINT, status=1)["runs"]
    assert "poly_add has a secret address" in run["builds"][0]["findings"][0]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_part_of_a_kem_that_needs_the_hosts_functions():
    keys = {"r": 67, "w": 6, "t": 1, "kem": "bike", "allow_failures": True, "only": ["decaps"]}
    fwgen.generate(**keys, **ASSEMBLY, api="nist", host_sha3=True, prefix="p", out="kem")
    assert verify("kem", *TAINT, status=0)["passed"]
    assert verify("kem", status=0)["passed"]


@pytest.mark.parametrize(
    ("path", "old", "new", "words"),
    [
        ("manifest.json", '"secret": true', '"secret": false', '"functions" is not what'),
        ("manifest.json", "--r 67", "--r 71", "is not what"),
        ("manifest.json", "--r 67", "--scheme ring.toml", '"command" is not what'),
        ("manifest.json", "--r 67", "--r '67", '"command" is not what'),
        ("manifest.json", r"\{", "[", "no manifest.json"),
        ("src/p_ring.c", None, None, "p_ring.c: this file is missing"),
    ],
)
def test_a_folder_that_cannot_be_judged_is_refused(path, old, new, words):
    Path("ring.toml").write_text("r = 67\n")
    if old:
        edit(f"ring/{path}", old, new)
    else:
        Path("ring", path).unlink()
    assert words in verify("ring", status=2)


def test_so_is_a_scheme_beside_it_or_no_folder():
    assert "either the folder or a scheme" in verify("ring", "--target", "avx2", status=2)
    for path in ("absent", "ring/Makefile"):
        assert "Name a folder" in verify(path, status=2)


@pytest.mark.parametrize(
    "asked",
    [
        Request("hqc-1", {"name": "x", "spdx": "MIT OR ISC", "api": "nist"}, ["revision=5.0"]),
        Request("bike-l1", {"name": "x", "allow_failures": True}, ["decoder.iterations=1"]),
        Request(None, {"L": "9", "W": "2", "masking_order": "1", "targets": ["avx2", "verilog"]}),
        Request(None, {"r": "523", "d": "7", "t": "4", "unroll": "full", "only": ["decode"]}),
    ],
)
def test_the_recorded_command_gives_the_scheme_again(asked):
    command = load_scheme(asked).command
    edit("ring/manifest.json", '"command": .*', f'"command": {json.dumps(command)},')
    assert scheme_in(Path("ring"), Request()).command == command
