"""`fwgen verify` on small schemes, right and wrong. test_install.py runs it from a wheel."""

import json
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner
from verify_cache import use_a_warm_cache

import fwgen.lab.verify
from fwgen.cli.main import main
from fwgen.lab.verify.coverage import not_checked, planned_runs
from fwgen.params.load import Request, load_scheme

pytestmark = pytest.mark.slow

RING = ("--r", "67", "--target", "portable")


@pytest.fixture
def verify(monkeypatch, tmp_path):
    use_a_warm_cache(monkeypatch, tmp_path / "cache")

    def run(*arguments, status=0, as_json=True):
        result = CliRunner().invoke(main, ["verify", *arguments, *["--json"] * as_json])
        assert result.exit_code == status, result.output + repr(result.exception)
        return json.loads(result.stdout) if as_json else result.stdout

    return run


@pytest.fixture
def plant(monkeypatch):
    """Changes the generated code: in the file whose name ends so, the pattern's first match."""

    def plant(ending, pattern, replacement, when=lambda scheme: True):
        render = fwgen.lab.verify.render_bundle

        def faulty(plan):
            files = render(plan)
            if when(plan.scheme):
                (path,) = (
                    each for each in files if each.startswith("src/") and each.endswith(ending)
                )
                text, count = re.subn(pattern, replacement, files[path].decode(), count=1)
                assert count == 1
                files[path] = text.encode()
            return files

        monkeypatch.setattr(fwgen.lab.verify, "render_bundle", faulty)

    return plant


def outcomes(report):
    return {(run["target"], run["form"]): run["outcome"] for run in report["runs"]}


def failures(report):
    return [failure for run in report["runs"] for failure in run["failures"]]


def test_a_wrong_instruction_fails_its_own_target_and_form(verify, plant):
    plant("ring_avx2_asm.S", r"(?s)(poly_add\b.*?)vpxor", r"\1vpor")
    report = verify("--r", "67", "--target", "avx2", status=1)
    assert not report["passed"]
    assert outcomes(report) == {
        ("dispatch", "c"): outcomes(report)["dispatch", "c"],  # its threads use every target
        ("portable", "c"): "passed",
        ("avx2", "assembly"): "failed",
        ("avx2", "intrinsics"): "passed",
    }
    assert any("poly_add on avx2" in failure["message"] for failure in failures(report))


def test_another_architecture_is_named_and_not_generated(verify, plant):
    generated = []
    plant("", "", "", when=lambda scheme: generated.append(scheme.all_targets))
    report = verify(*RING, "--target", "neon")
    assert generated == [("portable",)]
    left = [(run["target"], run["reason"]) for run in report["runs"] if run["outcome"] != "passed"]
    assert left == [("neon", "it is for another architecture")] * 2


def test_a_crash_names_its_test(verify, plant):
    plant("ring.c", r"(_poly_sqr\(.*\{)", r"\1 __builtin_trap();")
    text = verify(*RING, status=1, as_json=False)
    assert re.search(r"portable as c: \S+/poly_sqr\n  the tests ended early", text)
    assert text.endswith("FAILED\n")


def test_code_that_does_not_compile_fails(verify, plant):
    plant("ring.c", r"\Z", "#error planted\n")
    report = verify(*RING, status=1)
    assert all("#error planted" in failure["message"] for failure in failures(report))
    assert set(outcomes(report).values()) == {"failed"}


def test_the_environment_cannot_leave_tests_out(verify, plant, monkeypatch):
    monkeypatch.setenv("GTEST_FILTER", "*Dispatch*:*poly_mul*")
    plant("ring.c", r"(_poly_add\(.*\{)", r"\1 b = a;")
    assert outcomes(verify(*RING, status=1))["portable", "c"] == "failed"


def test_only_tests_the_part_and_not_the_whole(verify, plant):
    only = (*RING, "--only", "poly_add")
    assert verify(*only)["passed"]
    plant("ring.c", r"(_poly_add\(.*\{)", r"\1 b = a;", when=lambda scheme: scheme.only)
    assert any("poly_add" in failure["test"] for failure in failures(verify(*only, status=1)))


def test_a_kem_that_cannot_decode_is_right_and_gets_a_warning(verify):
    poor = ("--r", "587", "--w", "14", "--t", "100", "--set", "kem=bike", "--target", "portable")
    report = verify(*poor, "--api", "nist", "--set", "host_sha3=true")
    assert report["passed"]
    assert sum("often fail" in warning for warning in report["warnings"]) == 2
    assert all(word in " ".join(report["not_checked"]) for word in ("crypto_kem", "your SHA-3"))


def test_the_codes_of_hqc_without_the_kem(verify, plant):
    codes = ("--r", "389", "--set", "hqc={w=1,wr=1,n1=3,k=1,copies=1}", "--target", "portable")
    assert verify(*codes)["passed"]
    plant("_code_portable.c", r"(__rm_encode\([^;{]*\{)", r"\1 return;")
    assert any("ReedMuller" in each["test"] for each in failures(verify(*codes, status=1)))


def test_a_linear_conversion_and_a_weight_between_the_standards(verify):
    samplers = "{pair={L=2,W=1},ball={L=256,W=56,standard='ml-dsa'}}"
    options = "--order", "1", "--target", "portable", "--name", "edges"
    assert verify("--set", f"samplers={samplers}", *options)["passed"]


def test_a_masked_sampler_with_any_name(verify):
    settings = (f"--set=samplers.known_x.{setting}" for setting in ("L=9", "W=2"))
    compared = (f"--set=samplers.other.{each}" for each in ("L=9", "W=2", "method=comparison"))
    targets = ("--target", "portable", "--target", "verilog")
    report = verify(*settings, *compared, "--order", "1", *targets, "--name", "masked")
    assert outcomes(report)["portable", "c"] == "passed"
    assert outcomes(report)["verilog", "verilog"] == "not-run"


@pytest.mark.long
@pytest.mark.parametrize(
    "arguments",
    [
        "--scheme bike-l1 --set decoder.iterations=2",
        "--scheme hqc-1",
        "--scheme ml-kem",
        "--scheme sntrup761 --order 1",
        "--r 587 --w 14 --t 8 --set kem=bike --only decaps,poly_mul",
        "--set symmetric=shake256,aes256-ctr --name hashes",
        "--L 1 --W 1 --order 2 --target portable",
    ],
)
def test_other_kinds_of_scheme(verify, arguments):
    assert verify(*arguments.split())["passed"]


@pytest.mark.parametrize(
    ("fit", "simde", "how", "reason"),
    [
        ("runs", False, "natively", None),
        ("emulates", True, "emulated", None),
        ("emulates", False, "not at all", "libsimde-dev"),
        ("lacks", True, "not at all", "this CPU lacks it"),
        ("foreign", True, "not at all", "another architecture"),
    ],
)
def test_a_target_that_the_cpu_lacks_is_emulated_or_reported(fit, simde, how, reason):
    scheme = load_scheme(Request(None, {"r": "67"}, ()))
    runs = planned_runs(scheme, dict.fromkeys(scheme.targets, fit), lambda: simde)
    assembly, intrinsics = (run for run in runs if run.target == "avx512")
    assert (assembly.reason is None) == (how == "natively")
    assert intrinsics.emulated == (how == "emulated")
    assert reason in intrinsics.reason if reason else intrinsics.reason is None


def test_what_cannot_run_on_a_host_is_reported():
    scheme = load_scheme(Request(None, {"L": "9", "W": "2", "masking_order": "1"}, ()))
    runs = planned_runs(replace(scheme, verilog=True), dict.fromkeys(scheme.targets, "runs"), bool)
    assert [run.target for run in runs if run.reason] == ["cortex-m4", "verilog"]
    assert any("leakage" in line for line in not_checked(scheme))
