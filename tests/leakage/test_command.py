"""`fwgen leakage`: a short run, the three controls that must fail, and what it refuses."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import fwgen
from fwgen.cli.main import main

METHODS = "--scheme", str(Path(__file__).with_name("methods.toml")), "--full-size"
SMALL = "--L", "700", "--W", "50", "--set", "samplers.vector.method=comparison"
LESS = *SMALL, "--function", "less_masked", "--traces", "1000"

pytestmark = pytest.mark.usefixtures("cross_compiler")


def leakage(*arguments, status):
    result = CliRunner().invoke(main, ["leakage", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def leaking_models(*arguments):
    [function] = json.loads(leakage(*arguments, "--json", status=1).stdout)["functions"]
    return {leak["model"] for leak in function["leaks"]}


def test_every_function_of_a_preset_passes(tmp_path):
    options = "--order", 1, "--sampler", "key", "--traces", 200, "--plot", tmp_path / "t.png"
    result = leakage("--scheme", "bike-l1", *options, status=0)
    assert "L = 53, W = 4, scaled down from L = 12323, W = 71" in result.stdout
    for name in ("_masked_seeded", "_indices_to_bits", "_bits_to_indices", "_has_weight", "equal_"):
        assert name in result.stdout
        assert name in result.stderr
    assert result.stdout.splitlines()[-1].startswith("PASS:")
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")


def test_a_sampler_that_opens_weights_passes():
    options = "--order", 1, "--traces", 2000, "--function", "sample_*", "--json"
    [function] = json.loads(leakage(*SMALL, *options, status=0).stdout)["functions"]
    assert function["passes"]
    assert min(function["points"].values()) > 1000


def test_a_seeded_trace_ends_where_a_value_is_opened():
    options = "--order", 1, "--traces", 200, "--function", "sample_hqc_masked_seeded"
    result = leakage(*METHODS, "--sampler", "hqc", *options, status=0)
    assert "only until it first opens a value.\nPASS, but" in result.stdout


def test_a_pair_test_with_no_gadget_says_so(tmp_path):
    options = "--order", 1, "--pairs", "--traces", 200, "--function", "sample_*"
    result = leakage("--L", 5, "--W", 5, *options, "--plot", tmp_path / "t.svg", status=0)
    assert "no pair of its points was tested.\nPASS, but" in result.stdout


def test_order_2_passes_the_pair_test():
    result = leakage(*LESS, "--order", 2, "--pairs", "--traces", 4000, "--json", status=0)
    [function] = json.loads(result.stdout)["functions"]
    assert function["paired_calls"] == function["gadget_calls"] > 0


def test_control_zero_masks():
    models = leaking_models(*LESS, "--order", 1, "--control", "zero-masks")
    assert models == {"value", "overwrite", "bus"}


def test_control_no_clearing():
    assert leaking_models(*LESS, "--order", 1, "--control", "no-clearing") == {"overwrite", "bus"}


def test_control_order_1_under_the_pair_test():
    assert leaking_models(*LESS, "--order", 1, "--pairs") == {"pairs"}


def test_a_leak_is_reported_with_its_instruction_and_the_seed_repeats_it():
    options = *LESS, "--order", 1, "--control", "zero-masks", "--seed"
    first, again, other = (leakage(*options, seed, status=1).stdout for seed in (1, 1, 2))
    assert first == again != other
    assert re.search(r"_masked\w*\+0x\w+: (ldr|str|and|eor|mov)", first)
    assert first.endswith("FAIL: 1 of 1 functions.\n")


@pytest.mark.long
@pytest.mark.parametrize("options", [("--order", 1), ("--order", 2, "--pairs")])
def test_every_method_passes(options):
    leakage(*METHODS, *options, "--traces", 2000, "--function", "sample_*_masked", status=0)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ((), "Give --order"),
        (("--order", 1, "--sampler", "vectr"), "vector"),
        (("--order", 1, "--function", "add"), "select_masked"),
        (("--order", 1, "--plot", "t.doc"), ".svg"),
        (("--order", 1, "--plot", "no/such/t.svg"), "its folder does not exist"),
        (("--order", 1, "--traces", 3), "200"),
    ],
)
def test_bad_input(arguments, remedy):
    assert remedy in leakage(*SMALL, *arguments, status=2).stderr


def test_patterns_are_read_as_bench_reads_them():
    result = leakage(*SMALL, "--order", 1, "--function", "Select-*", "--traces", 200, status=0)
    assert "select_masked" in result.stdout


def test_python_refuses_a_negative_seed():
    with pytest.raises(fwgen.InputError, match="negative"):
        fwgen.leakage(L=20, W=3, masking_order=1, seed=-1)


def test_every_missing_tool_has_its_remedy(tmp_path):
    hidden = "import sys; sys.modules.update(numpy=None, unicorn=None, matplotlib=None)"
    command = [sys.executable, "-c", f"{hidden}; from fwgen.cli.main import main; main()"]
    command += ["leakage", *SMALL, "--order", "1", "--plot", str(tmp_path / "t.svg")]
    result = subprocess.run(
        command, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=False
    )
    assert result.returncode == 2
    assert "unicorn, numpy, matplotlib" in result.stderr
    for remedy in ("fwgen[leakage]", "build-essential", "gcc-arm-none-eabi"):
        assert remedy in result.stderr
