"""Modelled cycles of AArch64 code."""

from collections import Counter

import pytest
from toolchain import require

from bench.pipelines import Model, straight_runs
from fwgen import InputError
from fwgen.lab.audit.blocks import Block


def test_overlapping_blocks_become_runs_that_end_at_branches_and_labels():
    lines = "mov x1, 9", "add x0, x0, x0", "subs x1, x1, 1", "b.ne .", "bic x0, x0, x2", "ret"
    code = {4 * at: line for at, line in enumerate(lines)}
    entry, loop, page, end = (0, 4, 1), (4, 1, 8), (8, 2, 8), (16, 2, 1)
    runs = straight_runs(code, [Block(*each, 0, 0) for each in (entry, loop, page, end)])
    assert runs == {lines[:1]: 1, lines[1:4]: 9, lines[4:5]: 1}


def test_a_model_knows_pipes_and_latencies():
    """A Neoverse N1 has two vector pipes, on which a xor takes two cycles."""
    require("llvm-mca-22", "llvm-22")
    apart = tuple(f"eor v{n}.16b, v8.16b, v9.16b" for n in range(8))
    chained = ("eor v0.16b, v0.16b, v9.16b",) * 8
    routines = [Counter({apart: 10}), Counter({chained: 10}), Counter({apart: 1, chained: 1})]
    assert Model("llvm-mca-22", "neoverse-n1").cycles(routines) == pytest.approx(
        [40, 160, 20], rel=0.05
    )


def test_an_unknown_core_is_refused():
    require("llvm-mca-22", "llvm-22")
    with pytest.raises(InputError, match="mcpu=help"):
        Model("llvm-mca-22", "no-such-core").cycles([Counter({("nop",): 1})])
