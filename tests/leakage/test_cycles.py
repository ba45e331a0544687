"""bench/masked-cycles, on one small set."""

import json
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "bench" / "masked" / "cycles.py"


def test_the_modelled_cycles_meet_their_goals(cross_compiler):
    options = "--set", "mceliece348864", "--order", "1", "--runs", "5", "--json", "--method"
    methods = ["fisher-yates", "rejection", "comparison", "conversion"]
    command = sys.executable, SCRIPT, *options, *methods
    cells = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert [cell["method"] for cell in cells] == methods
    for cell in cells:
        assert 40 * cell["ands"] <= 40 * cell["mask_words"] < cell["cycles"] < cell["paper_cycles"]
