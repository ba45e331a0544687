"""scripts/sweep draws every kind of set, resumes, and never takes a fault for a pass."""

import json
import subprocess

import pytest
from objects.cpu import TARGETS

from fwgen.params.load import Request, load_scheme
from fwgen.params.sampler import METHODS, OUTPUTS, PRFS, STANDARDS
from fwgen.params.scheme import LEAF_METHODS, TOOM_WAYS
from fwgen.schemes.hqc.revisions import HQC_REVISIONS
from sweep import __main__ as sweep
from sweep.sets import KINDS, candidate

PASSED = {"target": "avx2", "form": "c", "emulated": False, "outcome": "passed", "failures": []}
FAILED = PASSED | {"outcome": "failed", "failures": [{"test": "Ring.Mul", "message": "wrong"}]}


def ending(status, *runs):
    output = json.dumps({"runs": runs}) if runs else ""
    return subprocess.CompletedProcess([], status, output, "Traceback")


def test_the_default_sweep_meets_every_choice():
    sets = [candidate(1, number, 0) for number in range(300)]
    assert sets[:30] == [candidate(1, number, 0) for number in range(30)]
    assert sets[0] != candidate(2, 0, 0)
    samplers = [keys["samplers"]["drawn"] for keys in sets if "samplers" in keys]
    choices = {"method": METHODS, "output": OUTPUTS, "prf": PRFS, "standard": STANDARDS}
    for key, values in choices.items():
        assert {table.get(key) for table in samplers} >= set(values)
    rings = {(keys["ring"]["leaf"], keys["ring"]["toom"]) for keys in sets if "ring" in keys}
    assert rings >= {(leaf, toom) for leaf in LEAF_METHODS for toom in TOOM_WAYS}
    assert {target for keys in sets for target in keys["targets"]} == set(TARGETS)
    assert {keys.get("kem") for keys in sets} == {None, "bike", "hqc"}
    assert {keys["revision"] for keys in sets if keys.get("kem") == "hqc"} == set(HQC_REVISIONS)


def test_each_kind_gives_a_valid_set(tmp_path):
    for number in map(KINDS.index, dict.fromkeys(KINDS)):
        sweep.write_valid_set(1, number, tmp_path / "drawn.toml")
        assert load_scheme(Request(str(tmp_path / "drawn.toml"))).name == "drawn"


@pytest.mark.parametrize(
    ("done", "words"),
    [
        (ending(1, PASSED, FAILED), "avx2 as c: Ring.Mul: wrong"),
        (ending(1), "Traceback"),
        (ending(0, PASSED | {"outcome": "not-run"}), "0 runs that passed"),
    ],
)
def test_a_fault_is_reported_and_only_that_set_is_run_again(done, words, tmp_path, monkeypatch):
    verified = []

    def output_of(*command):
        if "verify" not in command:
            return ending(0)
        verified.append(command[-1].stem)
        return done if len(verified) == 2 else ending(0, PASSED)

    monkeypatch.setattr(sweep, "_output_of", output_of)
    monkeypatch.setattr("sys.argv", ["sweep", "--count", "2", "--folder", str(tmp_path)])
    assert sweep.main() == 1
    assert words in (tmp_path / "seed1-set1.json").read_text()
    assert sweep.main() == 0
    assert verified == ["seed1-set0", "seed1-set1", "seed1-set1"]
