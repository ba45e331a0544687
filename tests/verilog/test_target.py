"""What the target verilog accepts, and what it adds to a bundle."""

import json

import pytest

import fwgen
from fwgen.errors import InputError
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan

from .designs import plan_of, run


@pytest.mark.parametrize(
    ("sizes", "keys", "message"),
    [
        ((99, 9), {"method": "sort"}, "has none: vector uses sort\n.*vector.method=comparison"),
        ((99, 9), {"output": "ternary"}, 'gives ternary\n  Set output = "bits"'),
        ((99, 9), {"output": "indices"}, "gives indices"),
        ((9, 9), {}, "one possible sample"),
    ],
)
def test_a_sampler_that_it_cannot_build_is_refused(sizes, keys, message):
    with pytest.raises(InputError, match=message):
        plan_of(*sizes, 0, **keys)


@pytest.mark.parametrize(("scheme", "flags"), [("bike-l1", {}), (None, {"r": "523"})])
def test_a_scheme_with_no_comparison_sampler_is_refused(scheme, flags):
    with pytest.raises(InputError, match=r"this scheme has none.*\n  Add a sampler"):
        make_plan(load_scheme(Request(scheme, flags, ["targets=verilog"])))


def test_each_comparison_sampler_gets_a_design(tmp_path):
    methods = {"a": "comparison", "b": "rejection", "c": "comparison"}
    tables = (f'[samplers.{name}]\nL = 20\nW = 3\nmethod = "{x}"\n' for name, x in methods.items())
    (tmp_path / "two.toml").write_text('targets = ["verilog"]\n' + "".join(tables))
    fwgen.generate(tmp_path / "two.toml", out=(out := tmp_path / "out"))
    manifest = json.loads((out / "manifest.json").read_text())
    assert [each["module"] for each in manifest["hardware"]] == [
        "fw_two_sample_a",
        "fw_two_sample_c",
    ]
    paths = {x for each in manifest["hardware"] for x in (*each["sources"], each["test_bench"])}
    assert paths == {path for path in manifest["files"] if path.startswith("rtl/")}
    assert run("iverilog", "-g2005", "-Wall", "-o", tmp_path / "all", *paths, folder=out) == ""
