"""The command's results, against the Python model of the decoder."""

import tomllib
from collections import Counter

import pytest

from dfr.helpers import SMALL, dfr, modelled_trial, refusal, report
from fwgen.lab.dfr import pool
from fwgen.lab.dfr.estimate import Estimate, estimate
from fwgen.lab.dfr.plot import figure_of
from fwgen.lab.dfr.program import make_program
from fwgen.lab.dfr.settings import Settings
from fwgen.lab.dfr.subject import load_subject
from fwgen.params.load import Request

pytestmark = pytest.mark.usefixtures("_shared_builds")

BITFLIP = ("decoder.algorithm=bitflip", "decoder.reduced_weight=1", "decoder.iterations=6")


def plan_of(r, w, t, *assignments):
    return load_subject(Request(None, {"r": r, "w": w, "t": t}, assignments), None, "").report.plan


def ones(pair, r):
    return [at for at in range(2 * r) if (pair[0] | pair[1] << r) >> at & 1]


@pytest.mark.parametrize(
    ("r", "w", "t", "assignments", "target"),
    [
        (11, 4, 2, (), "portable"),
        (1031, 38, 30, BITFLIP, "avx2"),  # two groups of indices, and more than a list of flips
        pytest.param(2339, 34, 80, (), "avx512", marks=pytest.mark.long),
    ],
)
def test_trials_are_those_of_the_model(r, w, t, assignments, target):
    plan, seed, trials = plan_of(r, w, t, *assignments), 2**64 - 3, 600
    iterations, failing, wrong = Counter(), [], 0
    for trial in range(trials):
        _, error, states = modelled_trial(plan, t, seed, trial)
        if states[-1][0] == error:
            iterations[str(max(1, len(states) - 1 - plan.passes + plan.iterations))] += 1
        else:
            failing.append(trial)
            wrong += states[-1][1] == 0
    assert 0 < len(failing) < trials
    assert wrong or r > 11

    options = [f"--set={assignment}" for assignment in assignments]
    sizes = "--r", r, "--w", w, "--t", t, "--target", target
    [point] = report(*sizes, *options, "--seed", seed, "--trials", trials)["points"]
    assert (point["failures"], point["wrong_errors"]) == (len(failing), wrong)
    assert (point["iterations"], point["failing_trials"]) == (iterations, failing[:20])
    assert point["interval"][0] < point["rate"] < point["upper_bound"] < point["interval"][1]


def test_results_depend_only_on_the_seed(monkeypatch):
    usual = report(*SMALL, "--trials", 3000)
    assert report(*SMALL, "--trials", 3000, "--seed", 1)["points"] != usual["points"]
    assert report(*SMALL[:-1], "avx2", "--trials", "3e3", "--workers", 1) == usual
    monkeypatch.setattr(pool, "_LARGEST_BATCH", 37)
    assert report(*SMALL, "--trials", 3000, "--workers", 5) == usual


def test_text_has_the_figures():
    tiny = "--r", 11, "--w", 4, "--t", 2, "--target", "portable", "--trials", 3000
    [point], text = report(*tiny)["points"], dfr(*tiny).stdout
    assert f"{point['failures']}, of which {point['wrong_errors']} with a zero syndrome" in text
    bound = float(text.split("Upper bound")[1].split(",")[0])
    assert point["upper_bound"] <= bound < 1.01 * point["upper_bound"]


def test_a_failure_is_replayed_on_the_constant_time_decoder():
    trial = report(*SMALL, "--trials", 100, "--seed", 5)["points"][0]["failing_trials"][-1]
    h, error, states = modelled_trial(plan_of(67, 10, 3), 3, 5, trial)
    shown = report(*SMALL, "--seed", 5, "--replay", trial)
    assert shown["outcome"] == ("stuck" if states[-1][1] else "wrong")
    assert [shown["h0"], shown["h1"]] == h
    assert (shown["error"], shown["estimate"]) == (ones(error, 67), ones(states[-1][0], 67))
    assert [(each["syndrome_weight"], each["wrong_positions"]) for each in shown["passes"]] == [
        (syndrome.bit_count(), len({*ones(e, 67)} ^ {*ones(error, 67)}))
        for e, syndrome in states[1:]
    ]
    assert "failed" in dfr(*SMALL, "--seed", 5, "--replay", trial).stdout


def test_a_curve_labels_its_extrapolation(tmp_path):
    plot = tmp_path / "curve.svg"
    text = dfr(*SMALL, "--r", "67:131:64", "--trials", 3000, "--extrapolate", 40, "--plot", plot)
    assert "an extrapolation, not a measurement" in " ".join(text.stdout.split())
    assert "extrapolation, not measured: 2^-40" in plot.read_text()

    request = Request(None, {"r": "131,67", "w": 10, "t": 3, "targets": "portable"})
    found = estimate(request, Settings(trials=2e0), extrapolate_to=40)
    assert found.extrapolation is None
    assert "--extrapolate" in found.warnings[0]
    for points in (found.points, found.points[:1]):
        assert len(figure_of(Estimate(0, 0.95, points, None, ())).axes) == 1


def test_a_fit_mends_a_bad_line_and_prints_keys_that_repeat_its_validation():
    sizes = "--r", 587, "--w", 30, "--t", 16, "--target", "portable", "--trials", 1000
    bad = "--set=decoder.threshold_base=14", "--set=decoder.threshold_slope=0"
    fitted = report(*sizes, *bad, "--fit")
    assert fitted["verdict"] == "better"
    assert fitted["after"]["failures"] < fitted["before"]["failures"] / 4

    keys = tomllib.loads(dfr(*sizes, *bad, "--fit", "--workers", 3).stdout, parse_float=str)
    given = [f"--set=decoder.{key}={value}" for key, value in keys["decoder"].items()]
    assert report(*sizes, *given)["points"] == [fitted["after"]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--trials", 0), "--trials"),
        (("--trials", "1,000"), "no separators"),
        (("--seed", 2**64), "--seed"),
        (("--confidence", 95), "0.95"),
        (("--confidence", "nan"), "0.95"),
        (("--workers", 0), "--workers"),
        (("--scheduler", ""), "empty"),
        (("--r", "100:100000"), "more than 200"),
        (("--r", "67,2"), "r = 2"),
        (("--r", "67,71", "--set", "r=73"), "overrides"),
        (("--r", "67,71", "--fit"), "one value"),
        (("--extrapolate", 128), "two or more"),
        (("--fit", "--set", "decoder.threshold=max"), "no coefficients"),
        (("--fit", "--checkpoint", "c"), "not used with --fit"),
        (("--replay", 1, "--trials", 5), "not used with --replay"),
        (("--replay", -1), "--replay"),
        (("--plot", "curve.txt"), ".svg"),
        (("--plot", "absent/curve.png"), "folder"),
        (("--checkpoint", "absent/c.json"), "folder"),
        (("--decoder", "absent.c"), "no file"),
    ],
)
def test_bad_input(arguments, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert words in refusal(*SMALL, *arguments)
    assert not list(tmp_path.iterdir())


def test_a_scheme_needs_a_decoder_but_not_a_kems_r():
    assert "no QC-MDPC decoder" in refusal("--scheme", "sntrup761")
    assert load_subject(Request("bike-l1", {"r": 10000}), None, "").sizes == (10000, 71, 134)


@pytest.mark.parametrize("travels", [False, True])
def test_only_a_cluster_gets_another_architectures_code(travels):
    subject = load_subject(Request(None, {"r": 13, "w": 6, "t": 1, "targets": "neon"}), None, "")
    assert any("_neon" in path for path in make_program(subject, travels=travels).files) == travels
