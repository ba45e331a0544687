"""The hardware gives the C sampler's answers, whatever its source and its reset do."""

import re
from pathlib import Path

import pytest
from toolchain import require

from .designs import Design, outcomes_in, plan_of, plusargs, run

LONG = pytest.mark.long


def case(*sizes, marks=(), **keys):
    return pytest.param(sizes, keys, marks=marks, id="-".join(map(str, (*sizes, *keys.values()))))


@pytest.mark.parametrize(
    ("sizes", "keys"),
    [
        *(case(75, 7, order) for order in range(3)),
        case(75, 7, 3, marks=LONG),
        case(64, 59, 1, 16),  # the complement, in whole words
        case(13, 10, 2, 4),  # the complement, with a tail
        case(5, 2, 1, 1, compare_bits=4, compare_threshold=6),  # string 0 goes unused
        case(6, 3, 0, 8),  # one word, and no AND in the comparison
        case(40, 1, 1, 8, compare_bits=4, bound=3),  # overflows, and giving up
        *(case(21, 4, order % 3, 1 << order, marks=LONG) for order in range(9)),
        case(300, 30, 1, 256, marks=LONG),
        case(19, 3, 15, 4, marks=LONG),
        *(case(12323, 71, order, marks=LONG) for order in range(4)),
    ],
)
def test_the_same_coins_give_the_same_samples_as_in_c(tmp_path, sizes, keys):
    design = Design(plan_of(*sizes, **keys), tmp_path)
    assert design.lint() == ""
    expected = design.samples_in_c(12 if "bound" in keys else 3)
    assert {outcome.failed for outcome in expected} == {False, "bound" in keys}
    assert max(outcome.attempts for outcome in expected) > 1
    middle = design.facts["beats_per_attempt"] // 2
    log = design.simulate(coins="coins", runs=len(expected), stall=30, reset=middle)
    assert outcomes_in(log) == expected


def test_a_reset_at_any_beat_leaves_nothing_behind(tmp_path):
    design = Design(plan_of(10, 1, 1, 4), tmp_path)
    expected = design.samples_in_c(2)
    assert outcomes_in(design.simulate(coins="coins")) == expected
    for beat in range(design.facts["beats_per_attempt"] + 2):
        options = plusargs({"coins": "coins", "reset": beat, "seed": beat})
        assert outcomes_in(run("vvp", "-n", "bench", *options, folder=tmp_path)) == expected


def test_an_attempt_takes_the_beats_that_the_manifest_says(tmp_path):
    design = Design(plan_of(40, 5, 1, 8), tmp_path)
    runs = re.findall(r"attempts (\d+) cycles (\d+)", design.simulate())
    assert [int(c) / int(a) for a, c in runs] == 2 * [design.facts["beats_per_attempt"]]


@pytest.mark.parametrize(
    ("part", "right", "wrong"),
    [
        (0, "random_valid && random_ready", "random_ready"),
        (0, "random_ready <= !reset", "random_ready <= !reset || random_ready === 1'b1"),
        (0, "!overflowed && ", ""),
        (0, "failed <= !accepted", "failed <= accepted"),
        (0, "has_sample ?", "1'b1 ?"),
        (1, "live & ~last", "live"),
        (1, " | {8{!advance}}", ""),
        (1, "_blinded1 <= ", "_blinded1 <= ~"),
    ],
)
def test_the_bench_finds_a_planted_fault(tmp_path, part, right, wrong):
    design = Design(plan_of(37, 1, 1, 8, compare_bits=4), tmp_path)
    source = tmp_path / design.sources[part]
    assert right in source.read_text()
    source.write_text(source.read_text().replace(right, wrong))
    log = design.simulate(runs=20, stall=30, reset=5)
    assert "FAIL" in log
    assert "PASS" not in log


@LONG
def test_the_bench_runs_under_verilator(tmp_path):
    design = Design(plan_of(75, 7, 2), tmp_path)
    expected = design.samples_in_c(20)
    sources = design.facts["test_bench"], *design.sources
    run("verilator", "--binary", "-o", "bench", *sources, folder=tmp_path)
    options = plusargs({"coins": "coins", "runs": 20, "stall": 30, "reset": 9})
    assert outcomes_in(run(tmp_path / "obj_dir/bench", *options, folder=tmp_path)) == expected


SYNTHESIS = "synth_xilinx -family xc7 -flatten -abc9 -noiopad -noclkbuf"  # as in bench/


@LONG
@pytest.mark.parametrize("order", range(4))
def test_the_synthesised_datapath_is_still_right(tmp_path, order):
    design = Design(plan_of(37, 4, order, 8), tmp_path)
    control, datapath = design.sources
    script = f"read_verilog {datapath}; {SYNTHESIS}; write_verilog mapped.v"
    run("yosys", "-q", "-p", script, folder=tmp_path)
    cells = Path(require("yosys")).resolve().parents[1] / "share/yosys/xilinx/cells_sim.v"
    expected = design.samples_in_c(3)
    log = design.simulate(
        [control, "mapped.v", "-l", cells], coins="coins", runs=3, stall=30, reset=9
    )
    assert outcomes_in(log) == expected
