"""The AArch64 code stays small, and its hot loops stay tight."""

import re
from functools import cache

import pytest

from aarch64.emulation import TARGETS, each_target
from fwgen.output.render import render_bundle
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan

_X86 = ("avx2", "avx2-vpclmul", "avx512")


@cache
def files_of(preset, targets, **flags):
    flags = {key: list(value) for key, value in {"targets": targets, **flags}.items()}
    return render_bundle(make_plan(load_scheme(Request(preset, flags))))


def routine(files, target, name):
    own = (f"_{target.replace('-', '_')}_asm.S", "_common_asm.inc")
    text = b"".join(text for path, text in files.items() if path.endswith(own)).decode()
    return re.search(rf"ROUTINE\({name}\).*END\({name}\)", text, re.DOTALL)[0]


def loop_of(text):
    return re.search(r"\nL\(.*\tb\.ne", text, re.DOTALL)[0]


def mnemonics(text):
    return re.findall(r"^\t([a-z][\w.]*)", text, re.MULTILINE)


@pytest.mark.long
@pytest.mark.parametrize("preset", ["bike-l1", "hqc-1"])
def test_a_default_bundle_grows_by_at_most_35_percent(preset):
    alone, both = (sum(map(len, files_of(preset, x).values())) for x in (_X86, _X86 + TARGETS))
    assert alone < both <= 1.35 * alone


def test_hqc_1s_files_for_aarch64_stay_within_that():
    """Its bundle for x86 has 2.3 MB."""
    files = files_of("hqc-1", TARGETS)
    own = [text for path, text in files.items() if "_neon" in path or "_aarch64" in path]
    assert 0 < sum(map(len, own)) <= 740_000


@pytest.mark.parametrize("name", ["keccak_f", "keccak_f_x2"])
@pytest.mark.parametrize(("target", "length"), [("neon", 162), ("neon-sha3", 69)])
def test_a_round_of_keccak_has_no_move_or_spill(name, target, length):
    found = mnemonics(loop_of(routine(files_of("hqc-1", TARGETS), target, name)))
    assert {"mov", "ldr", "str"}.isdisjoint(found)
    assert len(found) == length


@each_target
def test_two_thirds_of_a_leafs_products_need_no_swap(target):
    leaf = routine(files_of("hqc-1", TARGETS), target, "leaf_12")
    products = [each for each in mnemonics(leaf) if each.startswith("pmull")]
    swaps = re.findall(r"ext \S+?,(\S+?),\1,8", leaf)
    assert (len(products), len(swaps)) == (54, 18)
    assert ("eor3" in leaf) == (target == "neon-sha3")


def test_a_rotations_delays_come_round_with_no_move():
    files = files_of("bike-l1", ("neon",), only=("count_upc",), forms=("assembly",))
    found = mnemonics(loop_of(routine(files, "neon", "rotate_71_by_4x8_add_1")))
    assert found.count("tbl") == 4
    assert "mov" not in found
