"""`fwgen explore`, on sets that are small enough to be quick."""

import csv
import json
from math import log2

import pytest
from click.testing import CliRunner
from sympy import isprime, n_order

import fwgen
from fwgen.cli.main import main
from fwgen.lab.explore.front import unbeaten
from fwgen.lab.explore.security import key_attack_bits, message_attack_bits

SETS = ("--r", "500:600", "--w", "12:14", "--t", "8")


def explore(*words, status=0):
    result = CliRunner().invoke(main, ["explore", *map(str, words)])
    assert result.exit_code == status, result.output
    return result


def report(*words):
    return json.loads(explore(*words, "--json").stdout)


def test_exactly_the_valid_sets_are_listed_with_their_sizes():
    found = report(*SETS)
    valid = [r for r in range(500, 601) if isprime(r) and n_order(2, r) == r - 1]
    assert [(row["r"], row["w"], row["t"]) for row in found["rows"]] == [(r, 14, 8) for r in valid]
    assert found["left_out"] == 101 * 3 - len(valid)
    last = found["rows"][-1]
    assert (last["r"], last["public_key_bytes"], last["ciphertext_bytes"]) == (587, 74, 106)
    assert last["padding_percent"] >= round(100 * (640 - 587) / 587, 2)
    assert last["best"]  # nothing has as much headroom


def test_the_table_the_csv_and_the_api_agree():
    rows = report(*SETS)["rows"]
    lines = explore(*SETS).stdout.splitlines()[2 : 2 + len(rows)]
    assert [(line[0] == "*", int(line[1:].split()[0])) for line in lines] == [
        (row["best"], row["r"]) for row in rows
    ]
    as_text = [{key: "" if x is None else str(x) for key, x in row.items()} for row in rows]
    assert list(csv.DictReader(explore(*SETS, "--csv").stdout.splitlines())) == as_text
    assert [vars(row) for row in fwgen.explore(r=range(500, 601), w=[12, 14], t=8).rows] == rows


def test_only_what_nothing_beats_is_marked():
    marks = unbeaten([(1, 5), (2, 5), (1, 5), (3, 1), (3, 2), (0, 9)])
    assert marks == [True, False, True, True, False, True]


def test_methods_have_the_figures_that_show_gives():
    rows = report("--L", 97, "--W", "20:200:180", "--order", "0:1")["rows"]
    plan = json.loads(
        CliRunner()
        .invoke(main, ["show", "--L", "97", "--W", "20", "--order", "1", "--json"])
        .stdout
    )["plan"]
    chosen = plan["samplers"]["vector"]
    plain, masked = (row for row in rows if row["method"] == chosen["method"])
    assert (plain["order"], plain["cycles"], plain["ands"]) == (0, chosen["cycles"], None)
    assert (masked["order"], masked["ands"]) == (1, plan["masked"]["vector"]["ands"])
    assert plain["best"]
    assert {row["W"] for row in rows} == {20}


def test_a_secret_seed_leaves_the_fixed_time_methods():
    rows = report("--L", 97, "--W", 20, "--set", "samplers.vector.secret_seed=true")["rows"]
    assert len(rows) == 4
    assert all(row["fixed_time"] for row in rows)


def test_attacks_are_sterns_less_the_speed_ups_and_say_so():
    from cryptographic_estimators.SDEstimator import SDProblem
    from cryptographic_estimators.SDEstimator.SDAlgorithms import Stern

    found = report("--r", 2339, "--w", 30, "--t", 30, "--security")
    stern, (row,) = Stern(SDProblem(2 * 2339, 2339, 30)).time_complexity(), found["rows"]
    assert row["key_attack_bits"] == pytest.approx(stern - log2(2339), abs=0.2)
    assert row["message_attack_bits"] == pytest.approx(stern - log2(2339) / 2, abs=0.2)
    assert any("Stern" in note and "estimates" in note for note in found["notes"])


def test_a_weight_beyond_the_estimator_has_no_estimate():
    assert message_attack_bits(11, 20) is None
    assert key_attack_bits(11, 6) is not None


@pytest.mark.parametrize(
    ("words", "times"),
    [
        (("--r", 59, "--w", 6, "--t", 2), ("keypair_ns", "encaps_ns", "decaps_ns")),
        pytest.param(("--L", 20, "--W", 3, "--order", "0,1"), ("ns",), marks=pytest.mark.long),
    ],
)
def test_measuring_fills_every_row(words, times):
    found = report(*words, "--measure")
    assert found["machine"]["compiler"]
    assert all(isinstance(row[time], float) for row in found["rows"] for time in times)


@pytest.mark.parametrize(
    ("words", "labels"),
    [(SETS, ["one exchange"]), (("--L", 97, "--W", "9,20", "--order", "0,1"), ["sort", "ANDs"])],
)
def test_a_plot_is_drawn(tmp_path, words, labels):
    explore(*words, "--plot", tmp_path / "found.svg")
    drawn = (tmp_path / "found.svg").read_text()
    assert all(label in drawn for label in [*labels, "best trade-offs"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "nothing to generate"),
        (("--r", "500:600"), "needs r, w and t"),
        (("--r", "12,323", "--w", 142, "--t", 134), "one number or two"),
        (("--r", "524:530", "--w", 14, "--t", 8), "nearest values that work are 523 and 541"),
        (("--r", 587, "--w", "2:500", "--t", "1:500"), "the limit is 2000"),
        ((*SETS, "--L", 5), "Give --r, --w and --t, or else"),
        ((*SETS, "--set", "ring.lief=1"), "Did you mean leaf?"),
        ((*SETS, "--plot", "sets.gif"), ".svg"),
        ((*SETS, "--csv", "--json"), "not both"),
        (("--r", "500:3000", "--w", 14, "--t", 8, "--measure"), "the limit is 64"),
        (("--L", 97, "--W", 20, "--security"), "these are samplers"),
        (("--scheme", "ml-kem"), "no fixed-weight sampler"),
    ],
)
def test_bad_input_is_explained(words, message):
    assert message in explore(*words, status=2).stderr


def test_every_x86_target_by_name_is_modelled_as_the_default_is():
    def rows(*targets):
        return fwgen.explore(r="523", w=14, t=8, targets=targets or None)

    assert rows("avx2", "avx2-vpclmul", "avx512") == rows() != rows("avx2")
