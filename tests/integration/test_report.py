"""The published tables say what the benchmarks printed."""

import pytest
from reporting.comparisons import Subject, Times, least_disturbed
from reporting.pages import with_blocks
from reporting.races import race_table

RACES = """\
kernel            target          ours baseline   ratio  goal        baseline
sort              avx512       not run
sort (761, 286)   avx2-vpclmul    1000     2000   2.00x  1.5x met    a peer
sort (761, 286)   avx2            2000     2000   1.00x  1.5x missed a peer
four hashes       avx2             500     1500   3.00x              a peer, one after another
"""


def kem_run(r, bundle, ours, theirs):
    return (
        f"r = {r}, against liboqs 0.13.0\n"
        f"keypair  {bundle}  avx2  {ours}  {theirs}  {theirs / ours:.2f}x  AVX2+PCLMUL\n"
        f"decode   {bundle}  avx2  {ours + 1}\n\n"
    )


def test_the_run_with_the_fastest_peer_is_kept_though_it_flatters_us_least():
    runs = [(11, "small", 100, 900), (13, "large", 300, 3000), (11, "small", 110, 700)]
    assert least_disturbed("".join(kem_run(*run) for run in runs)) == {
        Subject("small", "avx2", "keypair"): Times(110, 700),
        Subject("small", "avx2", "decode"): Times(111, None),
        Subject("large", "avx2", "keypair"): Times(300, 3000),
        Subject("large", "avx2", "decode"): Times(301, None),
    }


def test_a_missed_goal_is_bold():
    assert race_table(RACES).splitlines() == [
        "| Kernel | `avx2-vpclmul` | `avx2` |",
        "|---|---|---|",
        "| sort (761, 286) | 2.00 of 1.5 (1,000) | **1.00** of 1.5 (2,000) |",
        "| four hashes |  | 3.00 (500) |",
    ]


def test_one_race_cannot_hide_another():
    with pytest.raises(SystemExit, match="two races are called 'four hashes'"):
        race_table(RACES + "four hashes  avx2  500  2500  5.00x  a slower peer\n")


@pytest.mark.parametrize("read", [least_disturbed, race_table])
def test_output_without_figures_is_refused(read):
    with pytest.raises(SystemExit, match="no row"):
        read("Illegal instruction\n")


def test_only_the_measured_block_is_rewritten():
    page = "<!-- measured: a -->\nold\n<!-- end -->\ntext\n<!-- measured: b -->\nold\n<!-- end -->"
    assert with_blocks(page, {"b": "new"}) == "new".join(page.rsplit("old", 1))
